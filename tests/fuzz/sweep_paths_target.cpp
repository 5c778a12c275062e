#include <algorithm>

#include "climate/forecast/request.hpp"
#include "config/sweep/sweep_path.hpp"
#include "fuzz/checks.hpp"
#include "fuzz/targets.hpp"

namespace rackcast::testing {
namespace {

Json swept_settings(std::string_view topology) {
  Warnings warnings;
  return parse_json(fmt(R"({{"topology": {}, "workload": {{}}, "failureModel": null, "allocationPolicy":
                            {{"type": "filter", "filters": [{{"type": "ram"}}, {{"type": "vcpu"}}]}}}})",
                        topology),
                    "settings.json", warnings);
}

std::string spelled_path(std::span<const SweepStep> steps) {
  std::vector<std::string> words;
  for (const SweepStep& step : steps) {
    words.emplace_back(step.key->name);
    if (step.entry) words.back() += step.entry == SweepStep::every_entry ? "[*]" : fmt("[{}]", *step.entry);
  }
  return join(words, ".");
}

// Null if the steps lead nowhere. Of every entry it takes the last.
const Json* value_along(const Json& settings, std::span<const SweepStep> steps) {
  const Json* value = &settings;
  for (const SweepStep& step : steps) {
    value = value->find(step.key->name);
    if (value == nullptr) return nullptr;
    if (!step.entry) continue;
    const std::size_t entry = step.entry == SweepStep::every_entry ? value->items().size() - 1 : *step.entry;
    if (entry >= value->items().size()) return nullptr;
    value = &value->items()[entry];
  }
  return value;
}

void check_patches(std::span<const SweepStep> steps) {
  static const Json flat = swept_settings(R"({"clusters": [{"hosts": [{"cpu": {}}, {}]}, {"hosts": [{}]}]})");
  static const Json nested =
      swept_settings(R"({"datacenters": [{"clusters": [{"hosts": [{}]}]}, {"clusters": [{"hosts": [{}, {}]}, {}]}]})");
  const Json value = Json::of_text("swept");
  for (const Json* settings : {&flat, &nested}) {
    PatchOutcome outcome;
    const Json once = patched(*settings, steps, value, outcome);
    const std::string written = once.dump();
    invariant(written.contains("swept") == outcome.has_landed, "a value has landed if and only if it is there");
    invariant(patched(once, steps, value, outcome).dump() == written, "setting a value twice is setting it once");
    const bool is_sure = settings == &flat && outcome.other_type.empty() && outcome.missing_entry.empty();
    if (is_sure && outcome.has_landed && !std::ranges::contains(steps, SweepStep::every_entry, &SweepStep::entry)) {
      const Json* found = value_along(once, steps);
      invariant(found != nullptr && found->text() == "swept", "a value lands at the end of its path");
    }
    static_cast<void>(patched(once, steps, Json(), outcome));
  }
}

void check_path(std::string_view text) {
  const std::vector<SweepStep> steps = parse_sweep_path(text);
  const std::vector<std::string_view> words = split(text, '.');
  invariant(steps.size() == words.size(), "a path has a step for each word");
  for (std::size_t index = 0; index < steps.size(); ++index) {
    const std::string_view word = trim(words[index]);
    const std::optional<std::size_t> entry = steps[index].entry;
    invariant(entry.has_value() == word.contains('['), "a step has a position if it has brackets");
    if (!entry || entry == SweepStep::every_entry) continue;
    const std::string_view digits = word.substr(word.find('[') + 1, word.size() - word.find('[') - 2);
    invariant(number_by_libc(digits) == static_cast<double>(*entry), "a position is its digits");
  }
  std::vector<SweepStep> again;
  allow_refusal("", [&] { again = parse_sweep_path(spelled_path(steps)); });
  invariant(again == steps, "a path survives being written");
  check_patches(steps);
}

// What `forecast --set` sweeps.
void check_varied_key(std::string_view text) {
  const std::optional<VariedKey> varied = parse_varied_key(text);
  if (!varied) return;
  const auto without_blanks = [](std::string words) {
    std::erase_if(words, [](char letter) { return std::string_view(" \t\r\n").contains(letter); });
    return words;
  };
  invariant(without_blanks(varied->key + "=" + join(varied->values, ",")) == without_blanks(std::string(text)),
            "the key and its values are all of the text");
}

void check_sweep_paths(std::string_view text) {
  allow_refusal("", [&] { check_path(text); });
  check_varied_key(text);
}

void add_key_names(const ObjectSchema& schema, std::vector<std::string_view>& names) {
  for (const Key& key : schema.keys) {
    if (!std::ranges::contains(names, key.name)) names.push_back(key.name);
    if (key.schema != nullptr && key.schema != &schema) add_key_names(*key.schema, names);
  }
}

}  // namespace

FuzzTarget sweep_paths_target() {
  std::vector<std::string_view> words{"[*]", "[0]", "[1].", "[-1]", "4294967296", "99999999"};
  add_key_names(scenario_schema(), words);
  return {"sweep_paths",
          check_sweep_paths,
          120,
          {"topology.clusters[0].hosts[1].count", "topology.clusters[*].hosts[*].cpu.coreCount",
           "topology.clusters[2].battery.capacity", "topology.datacenters[1].clusters[0].name",
           "workload.sampleFraction", "allocationPolicy.filters[1].allocationRatio", "allocationPolicy.filters[0]",
           "failureModel.type", "exportModel . exportInterval", "JOBS.SIM.WALLCLOCK=01:00, [a, b], {c: d}"},
          words};
}

}  // namespace rackcast::testing

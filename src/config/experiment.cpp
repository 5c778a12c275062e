#include "config/experiment.hpp"

#include <algorithm>
#include <mutex>
#include <random>

#include "base/text.hpp"
#include "base/utf8.hpp"
#include "config/build/build_model.hpp"
#include "config/checks/scenario_checks.hpp"
#include "config/schema/key_case.hpp"
#include "config/schema/settings.hpp"
#include "traces/demand.hpp"

namespace rackcast {

// Lets runs with the same topology share one object. A large swept topology is kept only while some run uses it.
class TopologyCache {
 public:
  template <class Build>
  std::shared_ptr<const Topology> get(std::size_t variant, bool is_swept, const Build& build) {
    constexpr std::size_t most_kept_hosts = 10'000;
    Slot& slot = slots_[variant % slots_.size()];
    const std::scoped_lock lock(slot.mutex);
    std::shared_ptr<const Topology> topology = slot.variant == variant ? slot.known.lock() : nullptr;
    if (topology) return topology;
    topology = std::make_shared<const Topology>(build());
    slot.variant = variant;
    slot.known = topology;
    slot.kept = !is_swept || topology->host_count() <= most_kept_hosts ? topology : nullptr;
    return topology;
  }

 private:
  struct Slot {
    std::mutex mutex;
    std::size_t variant = 0;
    std::weak_ptr<const Topology> known;
    std::shared_ptr<const Topology> kept;
  };

  std::array<Slot, 32> slots_;
};

namespace {

bool is_opendc3_form(const Json& experiment) {
  const Json* topologies = experiment.find("topologies");
  if (topologies == nullptr || topologies->items().empty()) return false;
  const Json& first = topologies->items().front();
  // A topology whose import failed is most likely in the OpenDC3 form too.
  return first.find("clusters") != nullptr || first.find("datacenters") != nullptr || is_refused(first);
}

Json read_experiment_object(const ExperimentSource& source, InputFiles& files, Findings& findings) {
  if (!source.content) return files.read_object(source.file);
  if (!source.content->is_object()) return findings.refuse_value(*source.content, {}, "one object, in { }");
  return files.with_imports(with_keys_in_known_case(*source.content, findings.warnings()));
}

void check_experiment_name(const Fields& experiment, Findings& findings) {
  std::string name(experiment.text("name"));
  std::ranges::replace(name, '\\', '/');
  if (name.starts_with('/') || name.contains('\0') || std::ranges::contains(split(name, '/'), "..")) {
    findings.refuse_value(experiment["name"], {.key = "name"},
                          "a folder inside outputFolder: not absolute, and without ..");
  }
  if (experiment.text("outputFolder").contains('\0')) {
    findings.refuse_value(experiment["outputFolder"], {.key = "outputFolder"}, "a path");
  }
}

// Elsewhere a bare time is in ms, and in the summary it is in seconds, so either could be meant.
void refuse_bare_times(const Json& written, Findings& findings) {
  for (const std::string_view key : {"horizon", "delayLimit"}) {
    const Json* time = written.find(key);
    if (time == nullptr || time->number().value_or(0) == 0) continue;
    findings.refuse_value(*time, {.key = key}, R"(a time with a unit, such as "30 min" or "7 d")");
  }
}

std::vector<std::string> read_baseline(const Json& written, Findings& findings) {
  if (!written.is_null() && !written.is_object()) {
    findings.refuse_value(written, {.key = "baseline"},
                          R"(an object of settings and values, such as {"policy": "Mem"})");
  }
  std::vector<std::string> pairs;
  for (const auto& [setting, value] : written.members()) {
    pairs.push_back(fmt("{}={}", setting, value.is_text() ? std::string(value.text()) : value.dump()));
  }
  return pairs;
}

// The currency is printed beside numbers, on a terminal too.
void check_currency(const Fields& experiment, Findings& findings) {
  constexpr std::ptrdiff_t longest = 16;
  const std::string_view currency = experiment.text("currency");
  const auto is_control = [](unsigned char byte) { return byte < ' ' || byte == 0x7F; };
  if (std::ranges::count_if(currency, starts_character) <= longest && std::ranges::none_of(currency, is_control))
    return;
  findings.refuse_value(experiment["currency"], {.key = "currency"},
                        fmt("a name or sign of at most {} characters on one line, such as EUR", longest));
}

std::string unique_mark() {
  std::random_device device;
  return fmt("{:08x}{:08x}{:08x}", device(), device(), device());
}

// Among a few hundred results folders, four digits are likely to repeat. The name grows until it is free, so that no
// earlier results are replaced.
std::string unused_name_in(const std::filesystem::path& folder) {
  std::random_device random;
  std::string name = fmt("unnamed-simulation-{:04x}", random() & 0xFFFFU);
  for (std::error_code is_absent; exists(folder / name, is_absent);) name += fmt("{:x}", random() & 0xFU);
  return name;
}

// One column of the summary has one kind: whole numbers among others count as fractions. `object` is JSON text.
Json::Kind common_kind(std::span<const Json> values) {
  using enum Json::Kind;
  Json::Kind common = null;
  for (const Json& value : values) {
    if (value.is_null() || value.kind() == common) continue;
    const auto is_number = [](Json::Kind kind) { return kind == integer || kind == real; };
    if (common != null && !(is_number(common) && is_number(value.kind()))) return object;
    common = common == null ? value.kind() : real;
  }
  return common;
}

SweptValue swept_value_of(const Json& written, Json::Kind column_kind) {
  if (written.is_null()) return {};
  switch (column_kind) {
    case Json::Kind::boolean:
      return written.boolean().value();
    case Json::Kind::integer:
      return written.integer().value();
    case Json::Kind::real:
      return written.number().value_or(0);
    case Json::Kind::text:
      return std::string(written.text());
    default:
      return written.dump();
  }
}

}  // namespace

class Experiment::Contents {
 public:
  Contents(const ExperimentSource& source, ThreadPool& pool, const Reporter& reporter)
      : file(source.file),
        store(source.traces ? source.traces : std::make_shared<TraceStore>(pool, reporter.warnings)),
        traces(*store),
        own_policies(source.supplied.policies) {
    for (const auto& [trace, tables] : source.supplied.traces) store->supply(trace, tables);
    Findings findings(reporter.warnings, source.is_strict);
    findings.attempt([&] { read_and_check(source, findings, reporter.stop); });
    findings.report_unknown_keys();
    findings.throw_if_refused();
    const Fields top = fields();
    name = top.text("name");
    std::filesystem::path parent = path_under("", top.text("outputFolder"));
    if (!top.is_given("outputFolder")) parent = source.spare_output_folder.value_or(parent);
    parent = source.output_folder.value_or(parent);
    if (name.empty()) name = unused_name_in(parent);
    results_folder = path_under(parent, name);
    for (const SweptPath* path : space->columns()) {
      swept_paths.push_back(path->text);
      swept_kinds.push_back(common_kind(path->written));
    }
  }

  [[nodiscard]] Fields fields() const { return {settings, experiment_schema()}; }

  std::filesystem::path file;
  std::shared_ptr<TraceStore> store;
  TraceCatalog traces;
  SuppliedInputs::Named<const SuppliedPolicy*> own_policies;
  // In a fingerprint, this random mark stands for the code of the supplied policies, which may differ each time.
  std::string own_policies_mark = own_policies.empty() ? "" : unique_mark();
  // For each workload that is a function of the seed, the fingerprint of all the tables that it gave.
  SuppliedInputs::Named<std::string> seeded_fingerprints;
  Json settings;
  std::optional<ScenarioSpace> space;
  std::optional<PartLabels> labels;
  CheckedWorkloads workloads;
  std::string name;
  std::filesystem::path results_folder;
  std::vector<std::string> swept_paths;
  std::vector<Json::Kind> swept_kinds;
  std::vector<std::string> baseline;
  mutable TopologyCache topologies;
  mutable BuiltHosts built_hosts;
  mutable ListMemo<std::string> texts_of_hosts;  // For fingerprints.

 private:
  void read_and_check(const ExperimentSource& source, Findings& findings, const std::stop_token& stop) {
    InputFiles files(source.file, source.input_root, source.supplied, findings);
    const Json written = read_experiment_object(source, files, findings);
    if (is_refused(written)) return;
    Normaliser normaliser(files, traces, findings);
    normaliser.set_opendc3(is_opendc3_form(written));
    std::vector<JsonMember> additions = source.sweep;
    for (JsonMember& path : additions) path.value = with_keys_in_known_case(path.value, findings.warnings());
    std::vector<SweptPath> paths =
        read_swept_paths(Fields(written, experiment_schema())["sweep"], additions, files, findings);
    for (const SweptPath& path : paths) {
      if (!path.is_label() && path.steps.back().key->name == "type")
        normaliser.allow_every_type(*path.steps.back().owner);
    }
    settings = normaliser.object(written, experiment_schema(), {});
    check_experiment_name(fields(), findings);
    refuse_bare_times(written, findings);
    baseline = read_baseline(Fields(written, experiment_schema())["baseline"], findings);
    check_currency(fields(), findings);
    read_swept_values(paths, normaliser, files, traces, findings);
    findings.report_unknown_keys();
    space.emplace(settings, std::move(paths), traces, findings);
    if (findings.refusal_count() > 0 && !source.supplied.workloads_by_seed.empty()) return;
    for (const auto& [workload, tables_for] : source.supplied.workloads_by_seed) {
      for (std::int64_t run = 0; run < fields().integer("runs"); ++run) {
        const std::int64_t seed = fields().integer("initialSeed") + run;
        seeded_fingerprints[workload] += store->supply_for_seed(workload, seed, tables_for(seed));
      }
    }
    labels.emplace(*space, traces, source.content ? source.content->place().file : source.file.string());
    traces.read_series_ahead(stop);
    workloads = check_scenarios(*space, *labels, traces, source.may_lack_workload, findings, stop);
  }
};

Experiment::Experiment(const ExperimentSource& source, ThreadPool& pool, const Reporter& reporter)
    : contents_(std::make_unique<const Contents>(source, pool, reporter)) {}

Experiment::~Experiment() = default;

const std::filesystem::path& Experiment::file() const { return contents_->file; }
Fields Experiment::fields() const { return contents_->fields(); }
const ScenarioSpace& Experiment::space() const { return *contents_->space; }
const TraceCatalog& Experiment::traces() const { return contents_->traces; }
bool Experiment::is_named() const { return !fields().text("name").empty(); }
const std::string& Experiment::name() const { return contents_->name; }
const std::filesystem::path& Experiment::results_folder() const { return contents_->results_folder; }
std::size_t Experiment::scenario_count() const { return space().size(); }
std::int64_t Experiment::runs() const { return fields().integer("runs"); }
std::int64_t Experiment::initial_seed() const { return fields().integer("initialSeed"); }
std::string Experiment::currency() const { return std::string(trim(fields().text("currency"))); }
std::string Experiment::period_name() const { return std::string(fields().text("period")); }
std::span<const std::string> Experiment::swept_paths() const { return contents_->swept_paths; }
std::vector<std::filesystem::path> Experiment::trace_files() const { return contents_->store->files(); }
std::span<const LoadedWorkload> Experiment::workloads() const { return contents_->workloads.loaded; }
const std::vector<std::string>& Experiment::baseline() const { return contents_->baseline; }
std::optional<Millis> Experiment::horizon() const { return fields().optional_millis("horizon"); }

Scenario Experiment::scenario(std::size_t index, std::int64_t seed) const {
  return build_scenario(index, seed, true).scenario;
}

UnsampledScenario Experiment::unsampled_scenario(std::size_t index, std::int64_t seed) const {
  return build_scenario(index, seed, false);
}

UnsampledScenario Experiment::build_scenario(std::size_t index, std::int64_t seed, bool draws_sample) const {
  using enum ScenarioPart;
  const ScenarioSpace& space = *contents_->space;
  const TraceCatalog& traces = contents_->traces;
  const auto build = [&] {
    const Json& spare = space.spare_carbon_in(index);
    return build_topology(space.settings_in(index, topology), traces, spare.is_null() ? nullptr : traces[spare].series,
                          contents_->built_hosts);
  };
  const Json tasks = space.settings_in(index, workload);
  Scenario scenario{
      .topology = contents_->topologies.get(space.variant_in(index, topology), space.is_swept(topology), build),
      .scaling = build_scaling(tasks),
      .policy = build_policy(space.settings_in(index, policy), traces),
      .failures = build_failure_model(space.settings_in(index, failure_model), traces),
      .checkpoints = build_checkpoint_model(space.settings_in(index, checkpoint_model)),
      .max_failures = space.max_failures_in(index).integer().value(),
      .exports = build_export_model(space.settings_in(index, export_model)),
      .seed = seed};
  scenario.delay_limit = fields().optional_millis("delayLimit");
  if (fields().has("period")) scenario.period = fields().choice<Period>("period");
  if (tasks.is_null()) {
    static const auto no_tasks = std::make_shared<const TaskSet>();
    scenario.workload.tasks = no_tasks;
    return {std::move(scenario)};
  }
  WorkloadRequest request = build_workload_request(tasks, traces);
  request.keeps_equal_fragments = contents_->workloads.keeps_equal_fragments;
  request.seed = seed;
  UnsampledScenario built{std::move(scenario)};
  if (!draws_sample) {
    std::swap(built.sample_fraction, request.sample_fraction);
    std::swap(built.demand, request.demand);
  }
  built.scenario.workload = contents_->store->workload(request);
  built.tasks_depend_on_seed = built.sample_fraction < 1 ||
                               contents_->seeded_fingerprints.contains(request.folder.native()) ||
                               demand_draws_from_seed(*built.scenario.workload.tasks, built.demand);
  return built;
}

const SuppliedPolicy* Experiment::supplied_policy(std::size_t index) const {
  if (contents_->own_policies.empty()) return nullptr;
  const Json settings = space().settings_in(index, ScenarioPart::policy);
  const Fields policy = part_fields(settings, ScenarioPart::policy);
  if (policy.text("type") != "batch" || (!policy.has("policy") && !has_own_order(policy))) return nullptr;
  return contents_->own_policies.find(policy.text(policy.has("policy") ? "policy" : "order"))->second;
}

Json Experiment::supplied_params(std::size_t index) const {
  return part_fields(space().settings_in(index, ScenarioPart::policy), ScenarioPart::policy)["params"];
}

ScenarioLabels Experiment::labels(std::size_t index) const {
  using enum ScenarioPart;
  const PartLabels& parts = *contents_->labels;
  ScenarioLabels labels{parts.in(index, topology), parts.in(index, workload), parts.in(index, policy),
                        parts.in(index, failure_model), parts.in(index, checkpoint_model)};
  for (const SweptPath* path : space().columns()) {
    const Json& written = path->written[space().value_in(index, *path)];
    labels.swept.push_back(swept_value_of(written, contents_->swept_kinds[labels.swept.size()]));
  }
  return labels;
}

std::string Experiment::label(std::size_t index, ScenarioPart part) const { return contents_->labels->in(index, part); }

ScenarioSources Experiment::sources(std::size_t index, std::string before) const {
  ScenarioSources sources;
  JsonWriter writer(JsonWriter::Layout::compact, std::move(before));
  const auto add = [&](const Json& settings, const Key& key) {
    write_settings(writer, settings, key, traces(), SettingsStyle::fingerprint, &contents_->texts_of_hosts);
    add_trace_files(sources.trace_files, settings, key, traces());
  };
  writer.begin_list();
  for (const ScenarioPart part : all_scenario_parts) add(space().settings_in(index, part), part_key(part));
  add(space().spare_carbon_in(index), experiment_schema().key("carbonTracePaths"));
  if (fields().has("delayLimit")) writer.value(fmt("delayLimit {}", fields().integer("delayLimit")));
  if (const Json tasks = space().settings_in(index, ScenarioPart::workload); !tasks.is_null()) {
    const auto seeded = contents_->seeded_fingerprints.find(traces()[*tasks.find("pathToFile")].written);
    if (seeded != contents_->seeded_fingerprints.end()) writer.value(seeded->second);
  }
  if (fields().has("period")) writer.value(period_name());
  if (supplied_policy(index) != nullptr) writer.value(contents_->own_policies_mark);
  sources.settings = writer.value(space().max_failures_in(index).integer()).end_list().take_text();
  return sources;
}

}  // namespace rackcast

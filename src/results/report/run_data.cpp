#include "results/report/run_data.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <boost/archive/iterators/base64_from_binary.hpp>
#include <boost/archive/iterators/transform_width.hpp>
#include <cstdint>
#include <functional>
#include <limits>
#include <map>
#include <optional>
#include <ranges>
#include <span>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "base/text.hpp"
#include "results/report/cycle.hpp"
#include "results/report/page.hpp"

namespace rackcast {
namespace {

constexpr std::size_t most_bytes_of_runs = 7'000'000;
constexpr std::size_t most_bytes_of_brief_figures = 4'500'000;
constexpr std::size_t bytes_of_exact_value = 20;
constexpr std::size_t most_values_of_short_figure = 1000;
constexpr std::size_t most_sampled_runs = 2000;
constexpr std::size_t most_runs_of_partial_page = 10'000;

using FigureCycles = std::map<std::string_view, Cycle<SummaryValue>>;

// A "<" takes six bytes in the page.
std::size_t bytes_in_page(std::string_view json) {
  return json.size() + (5 * static_cast<std::size_t>(std::ranges::count(json, '<')));
}

std::string floats_in_base64(const Column& figure) {
  static_assert(std::endian::native == std::endian::little, "Browsers read the floats in this order.");
  std::vector<float> values(figure.size(), std::numeric_limits<float>::quiet_NaN());
  for (std::size_t row = 0; row < values.size(); ++row) {
    if (!figure.is_null(row)) values[row] = static_cast<float>(figure.number(row));
  }
  namespace iterators = boost::archive::iterators;
  using Letters = iterators::base64_from_binary<iterators::transform_width<const char*, 6, 8>>;
  const auto* bytes = reinterpret_cast<const char*>(values.data());
  return {Letters(bytes), Letters(bytes + (values.size() * sizeof(float)))};
}

void put_figure_cycles(JsonWriter& json, const FigureCycles& figures) {
  json.key("figures").begin_object();
  for (const auto& [name, cycle] : figures) cycle.put(json.key(name));
  json.end_object();
}

// A last key such as `count` says too little in a chart, so it gets the key before it: "hosts.count".
std::string heading_of(const RunSetting& setting) {
  constexpr auto vague_keys = std::to_array<std::string_view>({"count", "type", "name", "capacity"});
  const std::vector<std::string_view> keys = split(setting.name(), '.');
  if (keys.size() < 2 || !std::ranges::contains(vague_keys, setting.short_name)) return setting.short_name;
  const std::string_view owner = keys[keys.size() - 2];
  return fmt("{}.{}", owner.substr(0, owner.find('[')), setting.short_name);
}

// Different values can have one text in a page, such as files of one name in two folders, so those get a number.
void put_value_texts(JsonWriter& json, std::span<const RunSettingValue* const> values,
                     std::string RunSettingValue::* member) {
  std::unordered_map<std::string, std::size_t> uses_of_text;
  json.begin_list();
  for (const RunSettingValue* value : values) {
    std::string text = page_label(value->*member);
    if (const std::size_t uses = ++uses_of_text[text]; uses > 1) text += fmt(" #{}", uses);
    json.value(value->is_null ? std::nullopt : std::optional(text));
  }
  json.end_list();
}

// The members of what web/types.d.ts calls SettingData, but for `list`. It has only the values of these scenarios.
void put_setting(JsonWriter& json, const RunSetting& setting, std::span<const std::size_t> scenarios) {
  std::vector<std::optional<std::size_t>> codes_in_page(setting.values.size());
  std::vector<const RunSettingValue*> values;
  std::vector<std::size_t> codes;
  codes.reserve(scenarios.size());
  for (const std::size_t scenario : scenarios) {
    std::optional<std::size_t>& code = codes_in_page[setting.codes[scenario]];
    if (!code) {
      code = values.size();
      values.push_back(&setting.value_in(scenario));
    }
    codes.push_back(*code);
  }
  json.key("name").value(setting.name()).key("label").value(heading_of(setting)).key("unit").value(setting.unit);
  json.key("is_part_of_named_list").value(setting.is_part_of_named_list);
  put_value_texts(json.key("values"), values, &RunSettingValue::text);
  if (std::ranges::any_of(values, [](auto* value) { return value->label != value->text; })) {
    put_value_texts(json.key("texts"), values, &RunSettingValue::label);
  }
  Cycle(codes).put(json.key("codes"));
}

class RunDataWriter {
 public:
  RunDataWriter(const StudyPage& page, const Recommendations& recommendations)
      : study_(page.study),
        baseline_(page.baseline),
        recommendations_(recommendations),
        seeds_(study_.seeds()),
        all_(std::ranges::to<std::vector>(std::views::iota(0UZ, study_.scenarios()))) {
    for (const auto& [figure, scenario] : recommendations.headlines()) needed_.push_back(scenario);
    for (const auto& [row, charts] : page.charts) needed_.push_back(row / seeds_);
  }

  // Empty if there is no room for even the two figures of the first chart.
  [[nodiscard]] std::optional<std::string> whole_study() const {
    JsonWriter json = begin_runs(all_);
    FigureCycles exact = figures_of(all_);
    std::size_t exact_bytes = 0;
    for (const auto& [name, cycle] : exact) exact_bytes += cycle.values.size() * bytes_of_exact_value;
    FigureCycles others;
    if (bytes_in_page(json.text()) + exact_bytes > most_bytes_of_runs) {
      others = exact;
      const auto is_long = [](auto& entry) { return entry.second.values.size() > most_values_of_short_figure; };
      std::erase_if(exact, is_long);
      std::erase_if(others, std::not_fn(is_long));
    }
    put_figure_cycles(json, exact);
    const std::size_t brief_room = most_bytes_of_brief_figures * 3 / 4 / sizeof(float) / study_.summary().rows();
    json.key("brief").begin_object();
    for (std::size_t count = 0; const std::string_view name : main_figures()) {
      if (count == brief_room || others.erase(name) == 0) continue;
      json.key(name).value(floats_in_base64(study_.summary().at(name)));
      ++count;
    }
    const std::size_t bytes = bytes_in_page(json.end_object().text());
    if (bytes > most_bytes_of_runs || (brief_room < 2 && !others.empty())) return std::nullopt;
    put_sampled_figures(json, others, most_bytes_of_runs - bytes);
    return json.end_object().text();
  }

  [[nodiscard]] std::string part_of_study() const {
    const std::size_t least_room = 2 * (needed_.size() + 1);
    for (std::size_t room = most_runs_of_partial_page / seeds_;; room /= 2) {
      const auto scenarios = sample_scenarios(study_, baseline_, recommendations_, needed_, std::max(room, least_room));
      JsonWriter json = begin_runs(scenarios);
      put_scenarios(json, scenarios);
      put_figure_cycles(json, figures_of(scenarios));
      put_sampled_figures(json.key("brief").raw("{}"), {}, 0);
      if (bytes_in_page(json.end_object().text()) <= most_bytes_of_runs || room <= least_room) return json.text();
    }
  }

 private:
  static void put_scenarios(JsonWriter& json, std::span<const std::size_t> scenarios) {
    json.key("scenarios").list(scenarios);
  }

  // The most needed come first.
  [[nodiscard]] std::vector<std::string_view> main_figures() const {
    std::vector<std::string_view> names{"wait_p95_s", "ownership_cost_per_year"};
    names.insert(names.end(), recommendations_.burdens().begin(), recommendations_.burdens().end());
    names.insert(names.end(),
                 {"peak_power_kw", "accounted_s", "tasks_terminated", "tasks_delayed_share", "makespan_s"});
    return names;
  }

  [[nodiscard]] std::vector<std::size_t> rows_of(std::span<const std::size_t> scenarios) const {
    std::vector<std::size_t> rows;
    for (const std::size_t scenario : scenarios) {
      for (std::size_t seed = 0; seed < seeds_; ++seed) rows.push_back((scenario * seeds_) + seed);
    }
    return rows;
  }

  static Cycle<SummaryValue> cycle_of(const Column& figure, std::span<const std::size_t> rows) {
    std::vector<SummaryValue> values;
    values.reserve(rows.size());
    for (const std::size_t row : rows) values.push_back(figure.is_null(row) ? SummaryValue() : figure.number(row));
    return Cycle(values);
  }

  // Those that some of these scenarios have a value for.
  [[nodiscard]] FigureCycles figures_of(std::span<const std::size_t> scenarios) const {
    const std::vector<std::size_t> rows = rows_of(scenarios);
    FigureCycles figures;
    for (const SummaryColumn& figure : summary_columns()) {
      const Column* column = study_.summary().find(figure.name);
      if (column == nullptr) continue;
      Cycle<SummaryValue> cycle = cycle_of(*column, rows);
      if (cycle.values.size() > 1 || cycle.values[0]) figures.emplace(figure.name, std::move(cycle));
    }
    return figures;
  }

  void put_sampled_figures(JsonWriter& json, const FigureCycles& figures, std::size_t most_bytes) const {
    std::vector<std::size_t> scenarios;
    if (!figures.empty()) {
      const std::size_t runs = std::min(most_bytes / bytes_of_exact_value / figures.size(), most_sampled_runs);
      scenarios = sample_scenarios(study_, baseline_, recommendations_, needed_, runs / seeds_);
    }
    put_scenarios(json.key("sampled").begin_object(), scenarios);
    const std::vector<std::size_t> rows = rows_of(scenarios);
    FigureCycles sampled;
    for (const std::string_view name : std::views::keys(figures)) {
      sampled.emplace(name,
                      rows.empty() ? Cycle(std::vector<SummaryValue>(1)) : cycle_of(study_.summary().at(name), rows));
    }
    put_figure_cycles(json, sampled);
    json.end_object();
  }

  // The page chooses a baseline by the entries of lists. The first setting that has another value for each entry of a
  // list, and changes with no other list, stands for it.
  void put_settings(JsonWriter& json, std::span<const std::size_t> scenarios) const {
    ListSet represented = 0;
    json.key("settings").begin_list();
    for (const RunSetting& setting : study_.settings()) {
      put_setting(json.begin_object(), setting, scenarios);
      if (std::has_single_bit(setting.lists) && (represented & setting.lists) == 0) {
        const SweepList list = study_.lists()[static_cast<std::size_t>(std::countr_zero(setting.lists))];
        if (list.size == setting.values.size()) {
          represented |= setting.lists;
          json.key("list").begin_object().key("stride").value(list.stride).key("size").value(list.size).end_object();
        }
      }
      json.end_object();
    }
    json.end_list();
  }

  // Opens the object, with all that says which run a row is.
  [[nodiscard]] JsonWriter begin_runs(std::span<const std::size_t> scenarios) const {
    JsonWriter json(JsonWriter::Layout::compact);
    put_settings(json.begin_object(), scenarios);
    const Column& seed = study_.summary().at("seed");
    std::vector<std::string> seeds;
    for (const std::size_t row : rows_of(scenarios)) seeds.push_back(seed.text(row));
    Cycle(seeds).put(json.key("seeds"));
    std::vector<std::optional<std::int64_t>> offsets;
    std::vector<bool> has_unplaceable_tasks;
    for (const std::size_t scenario : scenarios) {
      offsets.push_back(baseline_.scenario_for(scenario).transform([&](std::size_t baseline) {
        return static_cast<std::int64_t>(baseline) - static_cast<std::int64_t>(scenario);
      }));
      has_unplaceable_tasks.push_back(recommendations_.unplaceable_by_scenario()[scenario]);
    }
    // Where all have one baseline, the page needs no offsets.
    if (baseline_.is_one_scenario()) {
      json.key("baseline").value(baseline_.scenario_for(0));
    } else {
      Cycle(offsets).put(json.key("baseline"));
    }
    Cycle(has_unplaceable_tasks).put(json.key("has_unplaceable_tasks"));
    return json;
  }

  const ComparedStudy& study_;
  const BaselineRuns& baseline_;
  const Recommendations& recommendations_;
  std::size_t seeds_;
  std::vector<std::size_t> all_;     // The number of every scenario.
  std::vector<std::size_t> needed_;  // The scenarios that have a headline or charts.
};

}  // namespace

std::string run_data_of(const StudyPage& page, const Recommendations& recommendations) {
  const RunDataWriter writer(page, recommendations);
  std::optional<std::string> whole = writer.whole_study();
  return whole ? *std::move(whole) : writer.part_of_study();
}

}  // namespace rackcast

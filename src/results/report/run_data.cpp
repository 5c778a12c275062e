#include "results/report/run_data.hpp"

#include <algorithm>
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

// The different values of a setting, by the first row that has each, and for each scenario the number of its value.
struct CodedSetting {
  std::vector<std::size_t> first_rows;
  std::vector<std::size_t> codes;
};

// Scenario n has entry n / stride % size of one of the lists whose product the study is.
struct ScenarioList {
  std::size_t stride = 1;
  std::size_t size = 1;
};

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
  const auto* bytes = static_cast<const char*>(static_cast<const void*>(values.data()));
  return {Letters(bytes), Letters(bytes + (values.size() * sizeof(float)))};
}

void put_figure_cycles(JsonWriter& json, const FigureCycles& figures) {
  json.key("figures").begin_object();
  for (const auto& [name, cycle] : figures) cycle.put(json.key(name));
  json.end_object();
}

class RunDataWriter {
 public:
  RunDataWriter(const StudyPage& page, const Baseline& baseline, const Recommendations& recommendations)
      : page_(page),
        baseline_(baseline),
        recommendations_(recommendations),
        seeds_(rows_per_scenario(page.summary)),
        all_(std::ranges::to<std::vector>(std::views::iota(0UZ, page.summary.rows() / seeds_))) {
    for (const auto& [figure, scenario] : recommendations.headlines()) needed_.push_back(scenario);
    for (const auto& [row, charts] : page.charts) needed_.push_back(row / seeds_);
    find_lists();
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
    const std::size_t brief_room = most_bytes_of_brief_figures * 3 / 4 / sizeof(float) / page_.summary.rows();
    json.key("brief").begin_object();
    for (std::size_t count = 0; const std::string_view name : main_figures()) {
      if (count == brief_room || others.erase(name) == 0) continue;
      json.key(name).value(floats_in_base64(page_.summary.at(name)));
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
      const auto scenarios =
          sample_scenarios(page_.summary, baseline_, recommendations_, needed_, std::max(room, least_room));
      JsonWriter json = begin_runs(scenarios);
      put_scenarios(json, scenarios);
      put_figure_cycles(json, figures_of(scenarios));
      put_sampled_figures(json.key("brief").raw("{}"), {}, 0);
      if (bytes_in_page(json.end_object().text()) <= most_bytes_of_runs || room <= least_room) return json.text();
    }
  }

 private:
  static void put_scenarios(JsonWriter& json, std::span<const std::size_t> scenarios) {
    json.key("scenarios").begin_list();
    for (const std::size_t scenario : scenarios) json.value(scenario);
    json.end_list();
  }

  // The most needed come first.
  [[nodiscard]] std::vector<std::string_view> main_figures() const {
    std::vector<std::string_view> names{"wait_p95_s"};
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
      const Column* column = page_.summary.find(figure.name);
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
      scenarios = sample_scenarios(page_.summary, baseline_, recommendations_, needed_, runs / seeds_);
    }
    put_scenarios(json.key("sampled").begin_object(), scenarios);
    const std::vector<std::size_t> rows = rows_of(scenarios);
    FigureCycles sampled;
    for (const std::string_view name : std::views::keys(figures)) {
      sampled.emplace(name,
                      rows.empty() ? Cycle(std::vector<SummaryValue>(1)) : cycle_of(page_.summary.at(name), rows));
    }
    put_figure_cycles(json, sampled);
    json.end_object();
  }

  [[nodiscard]] CodedSetting coded(const Column& setting, std::span<const std::size_t> scenarios) const {
    std::unordered_map<std::string, std::size_t> codes_by_text;
    CodedSetting found;
    for (const std::size_t scenario : scenarios) {
      const auto [known, is_new] =
          codes_by_text.try_emplace(setting_text(setting, scenario * seeds_), codes_by_text.size());
      if (is_new) found.first_rows.push_back(scenario * seeds_);
      found.codes.push_back(known->second);
    }
    return found;
  }

  // A setting stands for a list if it has another value at each step of its cycle, and no earlier setting stands for
  // that list. So a setting that follows another, or that a named list sets, does not.
  void find_lists() {
    for (std::size_t index = first_setting; index < page_.settings.size(); ++index) {
      const CodedSetting& setting = whole_settings_[index] = coded(page_.summary.columns[index], all_);
      const Cycle cycle(setting.codes);
      const ScenarioList list{cycle.stride, cycle.values.size()};
      const auto overlaps = [&](const ScenarioList& other) {
        return other.stride < list.stride * list.size && list.stride < other.stride * other.size;
      };
      if (list.size > 1 && list.size == setting.first_rows.size() &&
          std::ranges::none_of(std::views::values(lists_), overlaps)) {
        lists_[index] = list;
      }
    }
  }

  void put_setting(JsonWriter& json, std::size_t index, const CodedSetting& setting) const {
    const Column& column = page_.summary.columns[index];
    json.begin_object().key("name").value(column.name).key("label").value(page_.settings[index].label);
    json.key("unit").value(page_.settings[index].unit).key("values").begin_list();
    std::unordered_map<std::string, std::size_t> uses_of_label;
    for (const std::size_t row : setting.first_rows) {
      // Different values can have one label, such as files of one name in two folders.
      std::string label = page_label(setting_text(column, row));
      if (const std::size_t uses = ++uses_of_label[label]; uses > 1) label += fmt(" #{}", uses);
      json.value(column.is_null(row) ? std::nullopt : std::optional(label));
    }
    Cycle(setting.codes).put(json.end_list().key("codes"));
    if (const auto list = lists_.find(index); list != lists_.end()) {
      json.key("list")
          .begin_object()
          .key("stride")
          .value(list->second.stride)
          .key("size")
          .value(list->second.size)
          .end_object();
    }
    json.end_object();
  }

  // Opens the object, with all that says which run a row is.
  [[nodiscard]] JsonWriter begin_runs(std::span<const std::size_t> scenarios) const {
    JsonWriter json(JsonWriter::Layout::compact);
    json.begin_object().key("settings").begin_list();
    for (const auto& [index, whole] : whole_settings_) {
      put_setting(json, index,
                  scenarios.size() == all_.size() ? whole : coded(page_.summary.columns[index], scenarios));
    }
    const Column& seed = page_.summary.at("seed");
    std::vector<std::string> seeds;
    for (const std::size_t row : rows_of(scenarios)) seeds.push_back(seed.text(row));
    Cycle(seeds).put(json.end_list().key("seeds"));
    std::vector<std::optional<std::int64_t>> offsets;
    std::vector<bool> has_unplaceable_tasks;
    for (const std::size_t scenario : scenarios) {
      const std::size_t baseline = baseline_.row_for(scenario * seeds_) / seeds_;
      offsets.emplace_back(static_cast<std::int64_t>(baseline) - static_cast<std::int64_t>(scenario));
      has_unplaceable_tasks.push_back(recommendations_.unplaceable_by_scenario()[scenario]);
    }
    // Where all have one baseline, the page needs no offsets.
    if (baseline_.is_one_scenario()) {
      json.key("baseline").value(baseline_.row_for(0) / seeds_);
    } else {
      Cycle(offsets).put(json.key("baseline"));
    }
    Cycle(has_unplaceable_tasks).put(json.key("has_unplaceable_tasks"));
    return json;
  }

  static constexpr std::size_t first_setting = 2;  // After the scenario and the seed.

  const StudyPage& page_;
  const Baseline& baseline_;
  const Recommendations& recommendations_;
  std::size_t seeds_;
  std::vector<std::size_t> all_;                        // The number of every scenario.
  std::vector<std::size_t> needed_;                     // The scenarios that have a headline or charts.
  std::map<std::size_t, CodedSetting> whole_settings_;  // By column, as the next is.
  std::map<std::size_t, ScenarioList> lists_;
};

}  // namespace

std::string run_data_of(const StudyPage& page, const Baseline& baseline, const Recommendations& recommendations) {
  const RunDataWriter writer(page, baseline, recommendations);
  std::optional<std::string> whole = writer.whole_study();
  return whole ? *std::move(whole) : writer.part_of_study();
}

}  // namespace rackcast

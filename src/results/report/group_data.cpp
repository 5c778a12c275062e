#include "results/report/group_data.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <functional>
#include <ranges>
#include <string>
#include <string_view>
#include <utility>

#include "results/report/page.hpp"

namespace rackcast {
namespace {

constexpr std::size_t most_shown_names_of_kind = 500;
constexpr std::size_t most_bytes_of_group_rows = 600'000;
constexpr std::array shown_group_figures{&GroupRow::tasks, &GroupRow::wait_mean_s, &GroupRow::wait_p95_s,
                                         &GroupRow::recorded_wait_mean_s};

using GroupKey = std::pair<std::string_view, std::string_view>;  // The kind and the name.

// Puts the names with the most tasks of each kind, and returns the position of each in that list.
std::map<GroupKey, std::size_t> put_group_names(JsonWriter& json, const GroupsByScenario& scenarios) {
  std::map<std::string_view, std::map<std::string_view, double>> tasks_by_kind;
  for (const auto& seeds : std::views::values(scenarios)) {
    for (const GroupRow& row : seeds.front()) tasks_by_kind[row.kind][row.name] += row.tasks.value_or(0);
  }
  json.key("counts").begin_object();
  for (const auto& [kind, names] : tasks_by_kind) json.key(kind).value(names.size());
  json.end_object().key("names").begin_list();
  std::map<GroupKey, std::size_t> positions;
  for (const auto& [kind, names] : tasks_by_kind) {
    std::vector<std::pair<std::string_view, double>> largest(names.begin(), names.end());
    std::ranges::stable_sort(largest, std::greater{}, [](const auto& named) { return named.second; });
    largest.resize(std::min(largest.size(), most_shown_names_of_kind));
    for (const std::string_view name : std::views::keys(largest)) {
      positions.try_emplace({kind, name}, positions.size());
      json.begin_list().value(kind).value(page_label(name, 80)).end_list();
    }
  }
  json.end_list();
  return positions;
}

// A group that some seed lacks, or in which no task started, has the mean of the other seeds.
void put_group_means(JsonWriter& json, std::span<const std::span<const GroupRow>> seeds,
                     const std::map<GroupKey, std::size_t>& positions) {
  struct Mean {
    double sum = 0;
    double count = 0;
  };
  std::map<std::size_t, std::array<Mean, shown_group_figures.size()>> means;
  for (const GroupRow& row : std::views::join(seeds)) {
    const auto position = positions.find({row.kind, row.name});
    if (position == positions.end()) continue;
    for (std::size_t figure = 0; figure < shown_group_figures.size(); ++figure) {
      const SummaryValue value = row.*shown_group_figures[figure];
      Mean& mean = means[position->second][figure];
      mean = {mean.sum + value.value_or(0), mean.count + (value ? 1 : 0)};
    }
  }
  json.begin_list();
  for (const auto& [position, figures] : means) {
    json.begin_list().value(position);
    // A mean of nothing is not a number, and so becomes null.
    for (const Mean& mean : figures) json.value(std::round(1000 * mean.sum / mean.count) / 1000);
    json.end_list();
  }
  json.end_list();
}

}  // namespace

void put_group_data(JsonWriter& json, const GroupsByScenario& scenarios) {
  if (scenarios.empty()) return;
  const std::map<GroupKey, std::size_t> positions = put_group_names(json.key("groups").begin_object(), scenarios);
  json.key("rows").begin_object();
  const std::size_t bytes_before = json.text().size();
  for (const auto& [scenario, seeds] : scenarios) {
    if (json.text().size() - bytes_before > most_bytes_of_group_rows) break;
    put_group_means(json.key(std::to_string(scenario)), seeds, positions);
  }
  json.end_object().end_object();
}

}  // namespace rackcast

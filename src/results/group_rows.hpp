#pragma once

#include <array>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "engine/schedule.hpp"
#include "model/scenario.hpp"
#include "results/summary.hpp"

namespace rackcast {

// The figures of one user, account, partition or QOS within a run: a row of groups.csv.
struct GroupRow {
  std::string kind;  // The name of one of `group_columns`.
  std::string name;  // Empty for the tasks that have none.
  SummaryValue tasks, core_hours, energy_kwh;
  SummaryValue wait_mean_s, wait_p50_s, wait_p95_s, recorded_wait_mean_s;
  bool operator==(const GroupRow&) const = default;
};

// The files and the journal follow this table. Stored journals rely on its order, so a new figure goes last.
struct GroupFigure {
  std::string_view name;
  SummaryValue GroupRow::* figure;
  SummaryColumn::Type type = SummaryColumn::Type::amount;
};

inline constexpr auto group_figures = std::to_array<GroupFigure>({
    {"tasks", &GroupRow::tasks, SummaryColumn::Type::count},
    {"core_hours", &GroupRow::core_hours},
    {"energy_kwh", &GroupRow::energy_kwh},
    {"wait_mean_s", &GroupRow::wait_mean_s},
    {"wait_p50_s", &GroupRow::wait_p50_s},
    {"wait_p95_s", &GroupRow::wait_p95_s},
    {"recorded_wait_mean_s", &GroupRow::recorded_wait_mean_s},
});

// The rows of a scenario that `has_groups`, by kind and then by name. Each task is in one row of each kind.
[[nodiscard]] std::vector<GroupRow> groups_of_schedule(const Scenario& scenario, const Schedule& schedule,
                                                       std::span<const double> task_energies_j);

}  // namespace rackcast

#pragma once

#include <array>
#include <span>
#include <string_view>
#include <vector>

#include "engine/schedule.hpp"
#include "grid/grid.hpp"
#include "model/scenario.hpp"
#include "results/summary.hpp"

namespace rackcast {

// The figures of a run within one period of the calendar: a row of periods.csv.
struct PeriodRow {
  Millis start{0};  // Since 1970.
  SummaryValue core_hours_submitted, core_hours_used, occupancy;
  SummaryValue tasks_started, wait_mean_s, wait_p95_s;
  SummaryValue grid_energy_kwh, peak_power_kw, carbon_total_kg, energy_cost;
  bool operator==(const PeriodRow&) const = default;
};

// The files, the journal and the report all follow this table. Stored journals rely on its order, so a new column goes
// last.
struct PeriodColumn {
  std::string_view name;
  SummaryValue PeriodRow::* figure;
  std::string_view label;
  std::string_view unit;
  SummaryColumn::Type type = SummaryColumn::Type::amount;
};

inline constexpr auto period_columns = std::to_array<PeriodColumn>({
    {"core_hours_submitted", &PeriodRow::core_hours_submitted, "Work submitted", "core-hours"},
    {"core_hours_used", &PeriodRow::core_hours_used, "Cores in use", "core-hours"},
    {"occupancy", &PeriodRow::occupancy, "Occupancy", "share"},
    {"tasks_started", &PeriodRow::tasks_started, "Tasks started", "", SummaryColumn::Type::count},
    {"wait_mean_s", &PeriodRow::wait_mean_s, "Mean wait", "s"},
    {"wait_p95_s", &PeriodRow::wait_p95_s, "Wait, 95th percentile", "s"},
    {"grid_energy_kwh", &PeriodRow::grid_energy_kwh, "Grid energy", "kWh"},
    {"peak_power_kw", &PeriodRow::peak_power_kw, "Peak power", "kW"},
    {"carbon_total_kg", &PeriodRow::carbon_total_kg, "Total carbon", "kg CO2"},
    {"energy_cost", &PeriodRow::energy_cost, "Energy cost", ""},
});

// A row for each period that the run touches, with the figures that its schedule decides. A scenario without a
// `period` has none.
[[nodiscard]] std::vector<PeriodRow> periods_of_schedule(const Scenario& scenario, const Schedule& schedule);

// Adds energy, power, carbon and cost, for which the start of each period must be a breakpoint of the replay. Each
// is known only where the summary knows its total.
void add_grid_figures(std::span<PeriodRow> rows, const RunSummary& summary, std::span<const SiteSupply> sites,
                      Millis time_zero, Millis end);

}  // namespace rackcast

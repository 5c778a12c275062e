#pragma once

#include <optional>
#include <span>
#include <vector>

#include "engine/schedule.hpp"
#include "grid/grid.hpp"
#include "model/scenario.hpp"
#include "results/run_warnings.hpp"

// The figures of a run that are taken of its window (see `yearly_window_of`). All are unknown if it has none.
//
// For example, 100 hosts cost 8,000 each, last 4 years and cost 300 a year. In a window of 73 days, which is a fifth of
// a year, they use 30,000 kWh at 0.20. That is 150,000 kWh a year, and owning them costs 100 × (2,000 + 300) + 30,000 =
// 260,000 a year. If they get 2,600,000 core-hours of the trace done in the window, each costs 52,000 / 2,600,000.
namespace rackcast {

// A task's cores on all its hosts, times some of its time in the trace.
[[nodiscard]] inline double core_hours_of(const Task& task, double trace_ms) {
  return static_cast<double>(task.cpu_count) * task.node_count * trace_ms / in_ms(one_hour);
}

// The work of the trace that is submitted and has not run when the window ends.
[[nodiscard]] std::optional<double> backlog_core_hours(const Schedule& schedule);

// The times at which `yearly_figures_of` reads the sites, and which must so be breakpoints of the replay.
[[nodiscard]] std::vector<Millis> breakpoints_of_window(const Schedule& schedule);

struct YearlyFigures {
  std::optional<double> energy_kwh;
  // These two are also unknown if nothing has a price, or if the price of some of the electricity is missing.
  std::optional<double> ownership_cost;
  std::optional<double> cost_per_core_hour;
};

[[nodiscard]] YearlyFigures yearly_figures_of(const Scenario& scenario, const Schedule& schedule,
                                              std::span<const SiteSupply> sites);

// Says why a topology with prices gets no cost of ownership, or only a part of it.
void add_warnings_of_ownership(std::vector<RunWarning>& warnings, const Scenario& scenario);

}  // namespace rackcast

#include "results/yearly.hpp"

#include <algorithm>

#include "base/units.hpp"
#include "grid/coverage.hpp"
#include "model/periods.hpp"

namespace rackcast {
namespace {

bool has_completed_by(const TaskRecord& record, Millis time) { return record.has_completed && record.finished <= time; }

// How far into its trace a task that has not completed is at either end of the window. What a failure has cost it by
// then does not count.
double trace_ms_reached(const Schedule& schedule, TaskId id, Millis time) {
  double reached_ms = 0;
  for (AttemptId next = schedule.record(id).first_attempt; next != no_attempt; next = schedule.attempt(next).next) {
    const Attempt& attempt = schedule.attempt(next);
    if (attempt.started >= time) continue;
    const TimeScale scale = schedule.scale_of(attempt);
    if (attempt.ended <= time) {
      reached_ms = schedule.trace_ms_at(attempt, time) - (static_cast<double>(attempt.lost_ms) * scale.speedup);
    } else if (const auto noted = schedule.noted_positions.find({time, next});
               noted != schedule.noted_positions.end()) {
      reached_ms = scale.in_trace(noted->second);
    } else {
      reached_ms = schedule.trace_ms_at(attempt, time);
    }
  }
  return std::clamp(reached_ms, 0.0, in_ms(schedule.task(id).profile.length()));
}

double core_hours_done_by(const Schedule& schedule, Millis time) {
  double core_hours = 0;
  for (std::size_t index = 0; index < schedule.records.size(); ++index) {
    const auto id = id_at<TaskId>(index);
    const Task& task = schedule.task(id);
    const bool is_done = has_completed_by(schedule.record(id), time);
    core_hours += core_hours_of(task, is_done ? in_ms(task.profile.length()) : trace_ms_reached(schedule, id, time));
  }
  return core_hours;
}

bool knows_price_in(const Scenario& scenario, YearlyWindow window) {
  return knows_total(*scenario.topology, Signal::price, scenario.workload.time_zero + window.from, window.length());
}

// The bill for energy and peak power within the window. As in `total_cost`, energy that has a price nowhere is free.
std::optional<double> electricity_cost_in(const Scenario& scenario, std::span<const SiteSupply> sites,
                                          YearlyWindow window) {
  const Topology& topology = *scenario.topology;
  if (topology.has_tariff(Signal::price) && !knows_price_in(scenario, window)) return std::nullopt;
  double cost = 0;
  for (const SiteSupply& site : sites) cost += site.cost(window.from, window.to);
  if (topology.demand_charge) {
    cost += meter_peaks(sites, topology.demand_charge, window.from, window.to).demand_cost.value_or(0);
  }
  return cost;
}

}  // namespace

std::optional<double> backlog_core_hours(const Schedule& schedule) {
  const std::optional<YearlyWindow> window = yearly_window_of(*schedule.trace);
  if (!window) return std::nullopt;
  double core_hours = 0;
  for (std::size_t index = 0; index < schedule.records.size(); ++index) {
    if (has_completed_by(schedule.records[index], window->to)) continue;
    const auto id = id_at<TaskId>(index);
    const Task& task = schedule.task(id);
    core_hours += core_hours_of(task, in_ms(task.profile.length()) - trace_ms_reached(schedule, id, window->to));
  }
  return core_hours;
}

std::vector<Millis> breakpoints_of_window(const Schedule& schedule) {
  const std::optional<YearlyWindow> window = yearly_window_of(*schedule.trace);
  if (!window) return {};
  // A demand charge meters the last quarter hour, wherever that begins.
  return {window->from, window->to - quarter_hour, window->to};
}

YearlyFigures yearly_figures_of(const Scenario& scenario, const Schedule& schedule, std::span<const SiteSupply> sites) {
  const std::optional<YearlyWindow> window = yearly_window_of(*schedule.trace);
  if (!window) return {};
  const double window_years = in_ms(window->length()) / in_ms(one_year);
  double energy_j = 0;
  for (const SiteSupply& site : sites) {
    energy_j += in_joules(site.energy_until(window->to) - site.energy_until(window->from));
  }
  YearlyFigures figures{.energy_kwh = energy_j / joules_per_kwh / window_years};
  if (scenario.topology->assets.empty()) return figures;

  const std::optional<double> electricity = electricity_cost_in(scenario, sites, *window);
  if (!electricity) return figures;
  double cost = *electricity / window_years;
  for (const Asset& asset : scenario.topology->assets) cost += asset.depreciation_per_year() + asset.upkeep_per_year();
  figures.ownership_cost = cost;
  const double done = core_hours_done_by(schedule, window->to) - core_hours_done_by(schedule, window->from);
  if (done > 0) figures.cost_per_core_hour = cost * window_years / done;
  return figures;
}

void add_warnings_of_ownership(std::vector<RunWarning>& warnings, const Scenario& scenario) {
  const Topology& topology = *scenario.topology;
  if (topology.assets.empty()) return;
  const std::optional<YearlyWindow> window = yearly_window_of(*scenario.workload.tasks);
  if (!window) {
    warnings.push_back({"short window",
                        "the cost of ownership is unknown: the workload's submissions cover less than a day, which is "
                        "too little to scale to a year"});
  } else if (!topology.has_tariff(Signal::price)) {
    warnings.push_back({"free energy",
                        "the cost of ownership leaves out energy, which has no price; give the powerSource a "
                        "pricePerKwh, which may be 0"});
  } else if (!knows_price_in(scenario, *window)) {
    warnings.push_back({"partly priced energy",
                        "the cost of ownership is unknown: some powerSource lacks a price for the time from the first "
                        "submission to the last"});
  }
}

}  // namespace rackcast

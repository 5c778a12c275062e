#include "results/period_rows.hpp"

#include <algorithm>

#include "base/units.hpp"
#include "model/periods.hpp"
#include "results/duration_sample.hpp"
#include "results/tables.hpp"
#include "results/yearly.hpp"

namespace rackcast {
namespace {

// What the tasks and attempts of a schedule add to one period.
struct PeriodTotals {
  Millis start;  // From time zero.
  Millis from;   // The part of the period that the run covers.
  Millis to;
  double core_hours_submitted = 0;
  Int128 reserved_core_ms = 0;
  DurationSample waits;
};

std::vector<PeriodTotals> add_up_periods(const Scenario& scenario, const Schedule& schedule) {
  const std::vector<Millis> starts = period_starts(*scenario.period, scenario.workload.time_zero, schedule.end);
  std::vector<PeriodTotals> periods;
  for (std::size_t index = 0; index < starts.size(); ++index) {
    const Millis to = index + 1 < starts.size() ? starts[index + 1] : schedule.end;
    periods.push_back({.start = starts[index], .from = std::max(starts[index], Millis{0}), .to = to});
  }
  const auto period_at = [&](Millis time) {
    return periods.begin() + (std::ranges::upper_bound(starts, time) - starts.begin() - 1);
  };
  for (std::size_t index = 0; index < schedule.records.size(); ++index) {
    const auto id = id_at<TaskId>(index);
    const Task& task = schedule.task(id);
    period_at(task.submission)->core_hours_submitted += core_hours_of(task, in_ms(task.profile.length()));
    if (const Millis started = schedule.first_start_of(id); started != never) {
      period_at(started)->waits.add(started - schedule.record(id).ready);
    }
  }
  for (const Attempt& attempt : schedule.attempts) {
    const Int128 cores = reserved_cores(scenario, schedule, attempt);
    for (auto period = period_at(attempt.placed); period != periods.end() && period->from < attempt.ended; ++period) {
      period->reserved_core_ms +=
          cores * (std::min(period->to, attempt.ended) - std::max(period->from, attempt.placed)).count();
    }
  }
  // A run that ends at midnight does not touch the next period, unless a task comes or starts at that very time.
  const PeriodTotals& last = periods.back();
  if (last.start == schedule.end && periods.size() > 1 && last.core_hours_submitted == 0 && last.waits.count() == 0) {
    periods.pop_back();
  }
  return periods;
}

}  // namespace

std::vector<PeriodRow> periods_of_schedule(const Scenario& scenario, const Schedule& schedule) {
  if (!scenario.period) return {};
  const auto cores = static_cast<double>(scenario.topology->core_count());
  std::vector<PeriodRow> rows;
  for (const PeriodTotals& period : add_up_periods(scenario, schedule)) {
    const double reserved_core_ms = to_double(period.reserved_core_ms);
    rows.push_back({.start = scenario.workload.time_zero + period.start,
                    .core_hours_submitted = period.core_hours_submitted,
                    .core_hours_used = reserved_core_ms / in_ms(one_hour),
                    .tasks_started = static_cast<double>(period.waits.count()),
                    .wait_mean_s = period.waits.mean_s(),
                    .wait_p95_s = period.waits.percentile_s(95)});
    if (period.to > period.from) rows.back().occupancy = reserved_core_ms / (cores * in_ms(period.to - period.from));
  }
  return rows;
}

void add_grid_figures(std::span<PeriodRow> rows, const RunSummary& summary, std::span<const SiteSupply> sites,
                      Millis time_zero, Millis end) {
  if (rows.empty()) return;
  const bool knows_energy = summary["grid_energy_kwh"].has_value();
  const bool knows_carbon = summary["carbon_total_kg"].has_value();
  const bool knows_cost = summary["energy_cost"].has_value();
  for (std::size_t index = 0; index < rows.size(); ++index) {
    PeriodRow& row = rows[index];
    const Millis from = std::max(row.start - time_zero, Millis{0});
    const Millis to = index + 1 < rows.size() ? rows[index + 1].start - time_zero : end;
    double energy_j = 0;
    double carbon_g = summary.embodied_g_per_ms * in_ms(to - from);
    double cost = 0;
    for (const SiteSupply& site : sites) {
      energy_j += in_joules(site.energy_until(to) - site.energy_until(from));
      carbon_g += site.carbon_g(from, to) + site.plants_embodied_g(from, to);
      cost += site.cost(from, to);
    }
    if (knows_energy) row.grid_energy_kwh = energy_j / joules_per_kwh;
    if (knows_energy) row.peak_power_kw = peak_power_kw(sites, from, to, end);
    if (knows_carbon) row.carbon_total_kg = carbon_g / 1000;
    if (knows_cost) row.energy_cost = cost;
  }
}

}  // namespace rackcast

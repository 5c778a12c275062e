#include "results/summary.hpp"

#include <array>

namespace rackcast {

std::optional<double> SummaryColumn::value_in(const RunSummary& summary) const {
  return std::visit(
      [&](auto figure) { return (summary.*figure).transform([](auto value) { return static_cast<double>(value); }); },
      member);
}

std::span<const SummaryColumn> summary_columns() {
  constexpr bool optional = true;
  static constexpr auto columns = std::to_array<SummaryColumn>({
      {"hosts", &RunSummary::hosts},
      {"cores", &RunSummary::cores},
      {"tasks_total", &RunSummary::tasks_total},
      {"tasks_completed", &RunSummary::tasks_completed},
      {"tasks_terminated", &RunSummary::tasks_terminated},
      {"tasks_late", &RunSummary::tasks_late},
      {"task_failures", &RunSummary::task_failures},
      {"makespan_s", &RunSummary::makespan_s},
      {"wait_mean_s", &RunSummary::wait_mean_s},
      {"wait_p50_s", &RunSummary::wait_p50_s},
      {"wait_p95_s", &RunSummary::wait_p95_s},
      {"wait_p99_s", &RunSummary::wait_p99_s},
      {"wait_max_s", &RunSummary::wait_max_s},
      {"delay_mean_s", &RunSummary::delay_mean_s},
      {"delay_p95_s", &RunSummary::delay_p95_s},
      {"bounded_slowdown_mean", &RunSummary::bounded_slowdown_mean},
      {"work_lost_share", &RunSummary::work_lost_share, optional},  // Runs stored by 0.2.0 lack it.
      {"cpu_utilization_mean", &RunSummary::cpu_utilization_mean},
      {"host_energy_kwh", &RunSummary::host_energy_kwh},
      {"grid_energy_kwh", &RunSummary::grid_energy_kwh},
      {"battery_charge_left_kwh", &RunSummary::battery_charge_left_kwh},
      {"peak_power_kw", &RunSummary::peak_power_kw},
      {"carbon_operational_kg", &RunSummary::carbon_operational_kg},
      {"carbon_embodied_kg", &RunSummary::carbon_embodied_kg},
      {"carbon_total_kg", &RunSummary::carbon_total_kg},
      {"recorded_wait_mean_s", &RunSummary::recorded_wait_mean_s, optional},
      {"recorded_wait_p95_s", &RunSummary::recorded_wait_p95_s, optional},
      {"energy_cost", &RunSummary::energy_cost, optional},
      {"demand_cost", &RunSummary::demand_cost, optional},
      {"total_cost", &RunSummary::total_cost, optional},
      {"host_boots", &RunSummary::host_boots, optional},
      {"host_off_share", &RunSummary::host_off_share, optional},
  });
  return columns;
}

}  // namespace rackcast

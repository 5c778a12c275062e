#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <variant>

namespace rackcast {

// The exact figures of one run. None depends on what is exported. An unknown one is unset.
struct RunSummary {
  using Count = std::optional<std::int64_t>;
  using Amount = std::optional<double>;

  Count hosts, cores;
  Count tasks_total, tasks_completed, tasks_terminated, tasks_late, task_failures;
  Amount makespan_s;
  Amount wait_mean_s, wait_p50_s, wait_p95_s, wait_p99_s, wait_max_s;
  Amount delay_mean_s, delay_p95_s, bounded_slowdown_mean;
  Amount work_lost_share;
  Amount cpu_utilization_mean;
  Amount host_energy_kwh, grid_energy_kwh, battery_charge_left_kwh, peak_power_kw;
  Amount carbon_operational_kg, carbon_embodied_kg, carbon_total_kg;
  Amount recorded_wait_mean_s, recorded_wait_p95_s;
  Amount energy_cost, demand_cost, total_cost;
  Count host_boots;
  Amount host_off_share;

  // Two causes for which tasks are terminated. They are not columns.
  std::int64_t tasks_unplaceable = 0;      // They fit no host.
  std::int64_t tasks_slowed_to_limit = 0;  // They reached a time limit that they would have kept at full speed.

  bool operator==(const RunSummary&) const = default;
};

// Up to this `work_lost_share` nobody needs to be told: recorded demands often exceed a host's capacity by a little.
inline constexpr double negligible_work_lost_share = 0.001;

struct SummaryColumn {
  std::string_view name;
  std::variant<RunSummary::Count RunSummary::*, RunSummary::Amount RunSummary::*> member;
  bool is_optional = false;  // A file has it only if some run has a value.

  [[nodiscard]] std::optional<double> value_in(const RunSummary& summary) const;
};

// In the order of the files.
[[nodiscard]] std::span<const SummaryColumn> summary_columns();

}  // namespace rackcast

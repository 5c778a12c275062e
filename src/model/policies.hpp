#pragma once

#include <cstdint>
#include <optional>
#include <variant>
#include <vector>

#include "model/power_rules.hpp"
#include "model/series.hpp"
#include "model/slurm_policy.hpp"

namespace rackcast {

// What a policy reads of a scenario beyond the tasks, the hardware and its own settings. Every policy says so in its
// `reads()`. The engine's input holds only what is declared here, so runs that differ in anything else share a
// schedule.
struct PolicyReads {
  bool seed = false;
  std::optional<Signal> trace;  // Each site's trace of this kind, with the run's time zero.
  bool budgets = false;         // The sites' power budgets, with all that decides what a task claims of them.
  bool references = false;      // The topology's host entries and the workload's own dates.
};

[[nodiscard]] inline PolicyReads reads_of(const PowerRules& rules) {
  return {.trace = rules.shift.transform([](const StartShift& shift) { return shift.signal; }),
          .budgets = rules.estimate != PowerEstimate::off};
}

// Filters that pass every host are not in the model.
enum class FilterKind { vcpu, ram, instance_count, vcpu_capacity, vgpu };

struct Filter {
  FilterKind kind = FilterKind::vcpu;
  double allocation_ratio = 1;
  std::int64_t limit = 1;  // For `instance_count`.
  bool operator==(const Filter&) const = default;
};

enum class WeigherKind { ram, core_ram, instance_count, vcpu, vcpu_capacity, vgpu };

struct Weigher {
  WeigherKind kind = WeigherKind::ram;
  double multiplier = 1;
  bool operator==(const Weigher&) const = default;
};

// Its horizon and its window count rows of the trace.
struct TaskStopper {
  bool forecast = true;
  std::int64_t forecast_rows = 24;
  double forecast_threshold = 0.6;
  std::int64_t window_rows = 168;
  bool operator==(const TaskStopper&) const = default;
};

struct TimeShift {
  Signal signal = Signal::carbon;
  bool forecast = true;
  std::int64_t forecast_rows = 24;
  double short_threshold = 0.2;
  double long_threshold = 0.35;
  std::int64_t window_rows = 168;
  std::optional<TaskStopper> stopper;
  bool operator==(const TimeShift&) const = default;
};

inline constexpr std::int64_t unlimited_subset = INT64_MAX;

// Stands for every prefab, `filter` and `timeshift` policy. A memorizing policy is one that `skips`, and that weighs
// hosts by fewest tasks.
struct FilterPolicy {
  std::vector<Filter> filters;
  std::vector<Weigher> weighers;
  std::int64_t subset_size = 1;
  bool skips = false;
  std::optional<TimeShift> time_shift;
  // If this is false then, as in OpenDC2, a task under NoDelay may get a host without a GPU, and its GPU work is lost.
  bool gpu_tasks_need_gpu = false;

  [[nodiscard]] PolicyReads reads() const {
    return {.seed = subset_size > 1,
            .trace = time_shift.transform([](const TimeShift& shift) { return shift.signal; })};
  }
  bool operator==(const FilterPolicy&) const = default;
};

enum class Backfill { none, easy, conservative, greedy };

// The last order stands for the policy `recorded`: a task waits for the start that its log gives, and goes by that
// time.
enum class QueueOrder { submission, shortest, smallest, widest, recorded };

struct BatchPolicy {
  Backfill backfill = Backfill::easy;
  bool exclusive = false;
  QueueOrder order = QueueOrder::submission;
  PowerRules power;

  [[nodiscard]] bool can_keep_budget() const { return backfill == Backfill::none || backfill == Backfill::easy; }
  [[nodiscard]] PolicyReads reads() const {
    return reads_of({can_keep_budget() ? power.estimate : PowerEstimate::off, power.shift});
  }
  bool operator==(const BatchPolicy&) const = default;
};

struct SlurmPolicy {
  PriorityRules priority;
  std::optional<BackfillRules> backfill = BackfillRules{};
  std::vector<PartitionRules> partitions;
  std::vector<QosRules> qos;
  std::vector<AssociationRules> associations;  // Accounts form no cycle.
  std::vector<HostPeriod> reservations;
  std::vector<HostPeriod> downtime;
  std::optional<Millis> replay_until;
  PowerRules power;

  [[nodiscard]] PolicyReads reads() const {
    PolicyReads declared = reads_of(power);
    declared.references = true;
    return declared;
  }
  bool operator==(const SlurmPolicy&) const = default;
};

using AllocationPolicy = std::variant<FilterPolicy, BatchPolicy, SlurmPolicy>;

[[nodiscard]] inline bool starts_as_recorded(const AllocationPolicy& policy) {
  const auto* batch = std::get_if<BatchPolicy>(&policy);
  return batch != nullptr && batch->order == QueueOrder::recorded;
}

// Null for a policy that is not for batch jobs.
[[nodiscard]] inline const PowerRules* power_rules_of(const AllocationPolicy& policy) {
  if (const auto* slurm = std::get_if<SlurmPolicy>(&policy)) return &slurm->power;
  const auto* batch = std::get_if<BatchPolicy>(&policy);
  return batch != nullptr ? &batch->power : nullptr;
}

// Null unless the policy has the key `shift`.
[[nodiscard]] inline const StartShift* start_shift_of(const AllocationPolicy& policy) {
  const PowerRules* rules = power_rules_of(policy);
  return rules != nullptr && rules->shift ? &*rules->shift : nullptr;
}

// Null unless the policy has the type `timeshift`.
[[nodiscard]] inline const TimeShift* time_shift_of(const AllocationPolicy& policy) {
  const auto* filtering = std::get_if<FilterPolicy>(&policy);
  return filtering != nullptr && filtering->time_shift ? &*filtering->time_shift : nullptr;
}

}  // namespace rackcast

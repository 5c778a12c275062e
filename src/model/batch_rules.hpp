#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <vector>

#include "model/partitions.hpp"
#include "model/schedule_input.hpp"
#include "model/speedup.hpp"

namespace rackcast {

// What a host has, or a task takes on each of its hosts. GPUs are whole ones.
struct Resources {
  std::int64_t cores = 0;
  std::int64_t memory_mib = 0;
  std::int64_t gpus = 0;

  [[nodiscard]] bool holds(const Resources& other) const {
    return other.cores <= cores && other.memory_mib <= memory_mib && other.gpus <= gpus;
  }
  [[nodiscard]] bool has_negative_part() const { return cores < 0 || memory_mib < 0 || gpus < 0; }
  Resources operator+(const Resources& other) const {
    return {cores + other.cores, memory_mib + other.memory_mib, gpus + other.gpus};
  }
  Resources operator-(const Resources& other) const {
    return {cores - other.cores, memory_mib - other.memory_mib, gpus - other.gpus};
  }
  // The order serves only as that of keys. `holds` tells whether one is enough for the other.
  auto operator<=>(const Resources&) const = default;
};

// The room on a host that takes no task, not even one that needs nothing.
inline constexpr Resources no_room{-1, -1, -1};

[[nodiscard]] inline Resources resources_of(const Task& task) {
  return {task.cpu_count, task.memory_mib, task.gpu_count};
}

[[nodiscard]] inline Resources least_of(const Resources& left, const Resources& right) {
  return {std::min(left.cores, right.cores), std::min(left.memory_mib, right.memory_mib),
          std::min(left.gpus, right.gpus)};
}

[[nodiscard]] inline Resources most_of(const Resources& left, const Resources& right) {
  return {std::max(left.cores, right.cores), std::max(left.memory_mib, right.memory_mib),
          std::max(left.gpus, right.gpus)};
}

// The amounts of one job that has these resources on each of its hosts.
[[nodiscard]] inline TresValues tres_of(const Resources& per_host, std::int64_t hosts) {
  const auto on_all = [&](std::int64_t amount) { return static_cast<double>(hosts) * static_cast<double>(amount); };
  return {1, on_all(1), on_all(per_host.cores), on_all(per_host.memory_mib), on_all(per_host.gpus)};
}

// All of a task that decides where it fits under a batch policy.
struct Need {
  Resources per_host;
  std::int32_t hosts = 1;
  bool needs_working_gpu = false;
  bool operator==(const Need&) const = default;
};

// All of a host that decides what fits on it.
struct Capacity {
  Resources total;
  bool has_working_gpu = false;

  [[nodiscard]] bool suits(const Need& need) const {
    return total.holds(need.per_host) && (has_working_gpu || !need.needs_working_gpu);
  }
  auto operator<=>(const Capacity&) const = default;
};

[[nodiscard]] Need need_of(const Task& task);
// No task takes less of anything on one of its hosts.
[[nodiscard]] Resources least_need_of(const TaskSet& tasks);
[[nodiscard]] Capacity capacity_of(const Hardware& hardware);

// How long a batch policy expects a task to run at a speedup.
[[nodiscard]] inline Millis estimate_of(const Task& task, double speedup) {
  return std::max(at_speedup(task.time_limit < never ? task.time_limit : task.duration, speedup), one_ms);
}

// The queues of a batch policy, in the order in which they run: one for each partition that has a cluster,
// then one for all other tasks.
class BatchQueues {
 public:
  explicit BatchQueues(const ScheduleInput& input);

  [[nodiscard]] std::size_t size() const { return clusters_.size(); }
  [[nodiscard]] std::uint32_t general() const { return static_cast<std::uint32_t>(size() - 1); }
  [[nodiscard]] std::uint32_t queue_of(const Task& task) const {
    const std::int32_t partition = partitions_.binding(task);
    return partition == no_partition ? general() : of_partition_[static_cast<std::size_t>(partition)];
  }
  // The clusters of a queue, in topology order.
  [[nodiscard]] std::span<const std::uint32_t> clusters(std::size_t queue) const { return clusters_[queue]; }

 private:
  Partitions partitions_;
  std::vector<std::uint32_t> of_partition_;
  std::vector<std::vector<std::uint32_t>> clusters_;
};

// Tells the least speedup of the hosts that could hold a task. A policy plans with that until it places the task.
class LeastSpeedups {
 public:
  LeastSpeedups(const ScheduleInput& input, const BatchQueues& queues);

  [[nodiscard]] double of(const Need& need, std::uint32_t queue) const;

 private:
  struct Kind {
    double speedup;
    Capacity capacity;
    bool operator==(const Kind&) const = default;
  };

  std::vector<std::vector<Kind>> kinds_;  // By queue, the slowest first.
};

// Conservative backfilling only counts hosts. Each queue must therefore have equal hosts, which it shares with no other
// queue and which its tasks take whole. These checks throw InputError where that is not so.
class ConservativeRules {
 public:
  // The input must outlive it.
  ConservativeRules(const ScheduleInput& input, bool exclusive);

  void check(const Task& task);

 private:
  struct Sample {
    Resources per_host;
    std::int32_t task_id;
  };
  struct Queue {
    Capacity capacity;
    std::uint32_t most_hosts = 0;  // The hosts of its largest cluster.
    // The smallest tasks so far: none takes at least as much of everything as another.
    std::vector<Sample> smallest;
  };

  [[nodiscard]] Queue describe_queue(std::uint32_t queue) const;
  void check_kind(const Task& task, bool is_general);
  static void check_sharing(const Sample& task, Queue& queue);

  const ScheduleInput& input_;
  bool exclusive_;
  BatchQueues queues_;
  std::vector<std::optional<Queue>> used_;
  std::optional<Task> first_general_;
  std::optional<Task> first_bound_;
};

// Throws InputError if the scenario has a batch policy that cannot run its tasks on its hosts.
void check_batch_policy(const Scenario& scenario);

}  // namespace rackcast

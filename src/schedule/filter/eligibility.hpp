#pragma once

#include <algorithm>
#include <cstdint>

#include "model/policies.hpp"
#include "schedule/fleet.hpp"

namespace rackcast {

// The most that one more task may reserve on a host. It is negative where the host takes none.
struct Room {
  std::int64_t cores = -1;
  std::int64_t memory_mib = -1;
  std::int64_t gpus = -1;

  [[nodiscard]] bool holds(const Task& task) const {
    return task.cpu_count <= cores && task.memory_mib <= memory_mib && task.gpu_count <= gpus;
  }
  [[nodiscard]] bool is_none() const { return cores < 0 || memory_mib < 0 || gpus < 0; }
  void widen(const Room& other) {
    cores = std::max(cores, other.cores);
    memory_mib = std::max(memory_mib, other.memory_mib);
    gpus = std::max(gpus, other.gpus);
  }
  bool operator==(const Room&) const = default;
};

// A policy's filters, and the rules that hold whatever they are.
class Eligibility {
 public:
  Eligibility(const FilterPolicy& policy, const ScheduleInput& input);

  [[nodiscard]] Room room_on(const HostStatus& host) const;
  // Checks the rules that do not depend on what else runs on the host.
  [[nodiscard]] bool suits(const Task& task, const Hardware& hardware) const;
  [[nodiscard]] bool passes(const Task& task, const HostStatus& host) const {
    return room_on(host).holds(task) && suits(task, *host.hardware);
  }

 private:
  // The least ratio of each kind of filter; 0 without one.
  double core_ratio_ = 0;
  double memory_ratio_ = 0;
  double gpu_ratio_ = 0;
  std::int64_t task_limit_ = INT64_MAX;
  bool checks_core_speed_ = false;
  // Which tasks need a host with a working GPU: those with GPU work, and those with a `gpu_count` but no such work.
  bool gpu_work_needs_gpu_;
  bool gpu_count_needs_gpu_;
};

}  // namespace rackcast

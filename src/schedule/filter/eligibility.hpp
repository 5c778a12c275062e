#pragma once

#include <cstdint>
#include <utility>

#include "model/batch_rules.hpp"
#include "model/policies.hpp"
#include "schedule/fleet.hpp"

namespace rackcast {

// A policy's filters, and the rules that hold whatever they are.
class Eligibility {
 public:
  Eligibility(const FilterPolicy& policy, const ScheduleInput& input);

  // The most that one more task may reserve on a host. Some part of it is negative where the host takes none.
  [[nodiscard]] Resources room_on(const HostStatus& host) const;
  // Checks the rules that do not depend on what else runs on the host.
  [[nodiscard]] bool suits(const Task& task, const Hardware& hardware) const;
  // The same, without the rule on the speed of the cores.
  [[nodiscard]] bool may_suit(const Need& need, const Hardware& hardware) const;
  // All that `suits` reads of a host: whether it has a working GPU, and the speed of its cores.
  using Traits = std::pair<bool, double>;
  [[nodiscard]] Traits traits_of(const Hardware& hardware) const;
  [[nodiscard]] bool passes(const Task& task, const HostStatus& host) const {
    return room_on(host).holds(resources_of(task)) && suits(task, *host.hardware);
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

#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "model/scenario.hpp"

namespace rackcast {

// All that the engine reads of a scenario. Runs whose inputs are equal share one schedule.
struct ScheduleInput {
  struct Group {
    HostRange hosts;
    std::uint32_t cluster = 0;
    Hardware hardware;
    bool operator==(const Group&) const = default;
  };

  std::shared_ptr<const TaskSet> tasks;
  Scaling scaling = Scaling::no_delay;
  std::vector<Group> groups;  // One for each of the topology's.
  std::vector<Cluster> clusters;
  AllocationPolicy policy;
  FailureModel failures;
  std::optional<CheckpointModel> checkpoints;
  std::int64_t max_failures = 0;
  std::int64_t seed = 0;  // 0 if nothing is drawn from it.

  // Only under time-shifting: the trace that steers each site, all null if none has one.
  std::vector<SharedSeries> signals;
  Millis time_zero{0};

  [[nodiscard]] std::size_t host_count() const { return groups.empty() ? 0 : groups.back().hosts.end(); }
  // Equal inputs have equal hashes, within one process.
  [[nodiscard]] std::size_t hash() const;
  bool operator==(const ScheduleInput&) const = default;
};

[[nodiscard]] ScheduleInput schedule_input_of(const Scenario& scenario);

}  // namespace rackcast

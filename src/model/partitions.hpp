#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "model/schedule_input.hpp"

namespace rackcast {

// Which clusters a task may use: those that its partition names, or all if it names none.
class Partitions {
 public:
  explicit Partitions(const ScheduleInput& input) : has_cluster_(input.tasks->partitions.size(), false) {
    const std::vector<std::string>& names = input.tasks->partitions;
    for (const Cluster& cluster : input.clusters) {
      const auto found = std::ranges::find(names, cluster.partition);
      of_cluster_.push_back(found == names.end() ? no_partition : static_cast<std::int32_t>(found - names.begin()));
      if (found != names.end()) has_cluster_[static_cast<std::size_t>(of_cluster_.back())] = true;
    }
  }

  // The task's partition if some cluster has that name.
  [[nodiscard]] std::int32_t binding(const Task& task) const {
    const bool is_bound = task.partition != no_partition && has_cluster_[static_cast<std::size_t>(task.partition)];
    return is_bound ? task.partition : no_partition;
  }

  [[nodiscard]] bool allows(const Task& task, std::uint32_t cluster) const {
    return binding(task) == no_partition || of_cluster_[cluster] == task.partition;
  }

  // `no_partition` if no task names the cluster.
  [[nodiscard]] std::int32_t of_cluster(std::uint32_t cluster) const { return of_cluster_[cluster]; }

 private:
  std::vector<bool> has_cluster_;
  std::vector<std::int32_t> of_cluster_;
};

}  // namespace rackcast

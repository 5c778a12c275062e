#pragma once

#include <cstdint>
#include <optional>
#include <set>
#include <span>
#include <string_view>
#include <vector>

#include "model/schedule_input.hpp"

namespace rackcast {

// The names of a topology's clusters as they are written, which their copies share.
using ClusterNames = std::set<std::string_view>;

[[nodiscard]] ClusterNames cluster_names_of(std::span<const Cluster> clusters);

// The cluster to which a partition binds its tasks: the one of that very name, or else the only one whose name differs
// from it in letter case alone.
[[nodiscard]] std::optional<std::string_view> cluster_of_partition(std::string_view partition,
                                                                   const ClusterNames& clusters);

// Which clusters a task may use: those that its partition names, or all if it names none. Partitions that name the same
// cluster, such as `gpu` and `GPU`, are one, which has the index of the first of them.
class Partitions {
 public:
  explicit Partitions(const ScheduleInput& input);

  // The task's partition if it names a cluster, and otherwise `no_partition`.
  [[nodiscard]] std::int32_t binding(const Task& task) const {
    return task.partition == no_partition ? no_partition : bindings_[static_cast<std::size_t>(task.partition)];
  }

  [[nodiscard]] bool allows(const Task& task, std::uint32_t cluster) const { return allows(binding(task), cluster); }
  [[nodiscard]] bool allows(std::int32_t bound_to, std::uint32_t cluster) const {
    return bound_to == no_partition || of_cluster_[cluster] == bound_to;
  }

  // `no_partition` if no task names the cluster.
  [[nodiscard]] std::int32_t of_cluster(std::uint32_t cluster) const { return of_cluster_[cluster]; }

 private:
  std::vector<std::int32_t> bindings_;  // For each of the workload's partitions.
  std::vector<std::int32_t> of_cluster_;
};

}  // namespace rackcast

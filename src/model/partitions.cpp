#include "model/partitions.hpp"

#include <algorithm>
#include <map>
#include <string>

#include "base/text.hpp"

namespace rackcast {

ClusterNames cluster_names_of(std::span<const Cluster> clusters) {
  ClusterNames names;
  for (const Cluster& cluster : clusters) names.insert(cluster.partition);
  return names;
}

std::optional<std::string_view> cluster_of_partition(std::string_view partition, const ClusterNames& clusters) {
  if (const auto same = clusters.find(partition); same != clusters.end()) return *same;
  const auto is_alike = [&](std::string_view name) { return equal_ignoring_case(name, partition); };
  if (std::ranges::count_if(clusters, is_alike) != 1) return std::nullopt;
  return *std::ranges::find_if(clusters, is_alike);
}

Partitions::Partitions(const ScheduleInput& input) : of_cluster_(input.clusters.size(), no_partition) {
  if (input.tasks->partitions.empty()) return;
  const ClusterNames names = cluster_names_of(input.clusters);
  std::map<std::string_view, std::int32_t> partition_of_name;
  for (const std::string& partition : input.tasks->partitions) {
    const auto index = static_cast<std::int32_t>(bindings_.size());
    const std::optional<std::string_view> name = cluster_of_partition(partition, names);
    bindings_.push_back(name ? partition_of_name.try_emplace(*name, index).first->second : no_partition);
  }
  for (std::size_t cluster = 0; cluster < of_cluster_.size(); ++cluster) {
    const auto named = partition_of_name.find(input.clusters[cluster].partition);
    if (named != partition_of_name.end()) of_cluster_[cluster] = named->second;
  }
}

}  // namespace rackcast

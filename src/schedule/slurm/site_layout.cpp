#include "schedule/slurm/site_layout.hpp"

#include <algorithm>
#include <optional>
#include <string>
#include <string_view>

#include "base/text.hpp"

namespace rackcast {
namespace {

// "a&b|c" asks for hosts with both a and b, or with c. An empty name or alternative, as in "a|", counts for nothing.
bool has_features(const HostEntry& entry, std::string_view request) {
  bool asks_for_any = false;
  for (const std::string_view alternative : split(request, '|')) {
    std::vector<std::string_view> names = split(alternative, '&');
    std::erase_if(names, [](std::string_view name) { return trim(name).empty(); });
    if (names.empty()) continue;
    asks_for_any = true;
    const auto is_there = [&](std::string_view name) { return std::ranges::contains(entry.features, trim(name)); };
    if (std::ranges::all_of(names, is_there)) return true;
  }
  return !asks_for_any;
}

template <class Test>
HostSet hosts_of_entries_that(const ScheduleInput& input, const Test& passes) {
  HostSet hosts(input.host_count());
  for (const HostEntry& entry : (*input.policy_references).entries) {
    if (!passes(entry)) continue;
    for (const HostRange range : entry.hosts) hosts.insert(range);
  }
  return hosts;
}

}  // namespace

SiteLayout::SiteLayout(const SlurmPolicy& policy, const ScheduleInput& input, const HostCalendar& calendar)
    : input_(input), calendar_(calendar) {
  fallback_ = whole_site_ = &add_partition({}, hosts_of_entries_that(input, [](const HostEntry&) { return true; }));
  ClusterNames names = policy.partitions.empty() ? cluster_names_of(input.clusters) : ClusterNames{};
  std::map<std::string_view, const SitePartition*> by_name;
  for (const PartitionRules& rules : policy.partitions) {
    names.insert(rules.name);
    by_name[rules.name] = &add_partition(rules, hosts_in_list(rules.hosts, input));
    if (rules.is_default) fallback_ = by_name[rules.name];
  }
  for (const std::string& label : input.tasks->partitions) {
    const std::optional<std::string_view> name = cluster_of_partition(label, names);
    if (name && !by_name.contains(*name)) {
      const auto is_in_cluster = [&](const HostEntry& entry) { return entry.cluster == *name; };
      by_name[*name] = &add_partition({}, hosts_of_entries_that(input, is_in_cluster));
    }
    of_label_.push_back(name ? by_name[*name] : fallback_);
  }
  for (const std::string& request : input.tasks->feature_requests) {
    with_features_.push_back(
        hosts_of_entries_that(input, [&](const HostEntry& entry) { return has_features(entry, request); }));
  }
}

const SitePartition& SiteLayout::add_partition(PartitionRules rules, HostSet hosts) {
  TresValues total{};
  for (const ScheduleInput::Group& group : input_.groups) {
    const TresValues own = tres_of(capacity_of(group.hardware).total, hosts.count(group.hosts));
    for (const Tres tres : {Tres::node, Tres::cpu, Tres::mem, Tres::gpu}) total[index_of(tres)] += own[index_of(tres)];
  }
  return partitions_.emplace_back(std::move(rules), std::move(hosts), total, partitions_.size());
}

const HostPool& SiteLayout::pool_of(const Task& task) {
  const SitePartition& partition = partition_of(task);
  const HostCalendar::Reservation* reservation = calendar_.reservation_of(task);
  const auto [entry, is_new] = pools_.try_emplace({partition.index, reservation});
  if (is_new) {
    entry->second = {&partition, reservation, partition.hosts, pools_.size()};
    if (reservation != nullptr) entry->second.hosts &= reservation->hosts;
  }
  return entry->second;
}

const SuitableHosts& SiteLayout::hosts_for(const Task& task) {
  const HostPool& pool = pool_of(task);
  const SuitableHosts*& known = by_demands_[{pool.index, task.features, task.cpu_count, task.memory_mib, task.gpu_count,
                                             task.profile.uses_gpu()}];
  if (known == nullptr) known = &find_hosts(pool, task);
  return *known;
}

const SuitableHosts& SiteLayout::find_hosts(const HostPool& pool, const Task& task) {
  HostSet hosts(input_.host_count());
  for (const ScheduleInput::Group& group : input_.groups) {
    if (capacity_of(group.hardware).suits(need_of(task))) hosts.insert(group.hosts);
  }
  hosts &= pool.hosts;
  if (task.features != no_label) hosts &= with_features_[static_cast<std::size_t>(task.features)];
  const auto [entry, is_new] = suitable_.try_emplace({pool.index, hosts});
  if (!is_new) return entry->second;

  std::optional<double> least_speedup;
  for (const ScheduleInput::Group& group : input_.groups) {
    const double speedup = group.hardware.speedup.value_or(1);
    if (hosts.count(group.hosts) > 0) least_speedup = std::min(speedup, least_speedup.value_or(speedup));
  }
  std::int64_t most = 0;
  for (const Cluster& cluster : input_.clusters) most = std::max(most, hosts.count(cluster.hosts));
  return entry->second = {&pool, std::move(hosts), suitable_.size(), least_speedup.value_or(1), most};
}

}  // namespace rackcast

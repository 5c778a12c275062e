#include "config/build/built_hosts.hpp"

#include <utility>

#include "config/build/unique_names.hpp"

namespace rackcast {
namespace {

void add_hosts_of(const std::vector<BuiltHosts::Clusters>& clusters, Topology& topology) {
  std::vector<HostGroup> groups;
  std::vector<HostEntry> entries;
  std::vector<std::string> names;
  std::size_t hosts = 0;
  for (const auto& [list, copies, name] : clusters) hosts += list->hosts * static_cast<std::size_t>(copies);
  names.reserve(hosts);
  UniqueNames unique_names;
  std::uint32_t cluster = 0;
  for (const auto& [list, copies, name] : clusters) {
    const std::size_t first_entry = entries.size();
    for (const HostEntry& entry : list->entries) entries.emplace_back(entry).cluster = name;
    for (std::int64_t copy = 0; copy < copies; ++copy, ++cluster) {
      for (std::size_t entry = 0; entry < list->groups.size(); ++entry) {
        if (list->groups[entry].hosts.count == 0) continue;
        HostGroup& group = groups.emplace_back(list->groups[entry]);
        group.hosts.first = static_cast<std::uint32_t>(names.size());
        group.cluster = cluster;
        entries[first_entry + entry].hosts.push_back(group.hosts);
        unique_names.take(list->entries[entry].name, group.hosts.count, names);
      }
    }
  }
  topology.groups = SharedVector(std::move(groups));
  topology.entries = SharedVector(std::move(entries));
  topology.host_names = SharedVector(std::move(names));
}

}  // namespace

void BuiltHosts::multiply_out(const std::vector<Clusters>& clusters, Topology& topology) {
  std::unique_lock lock(mutex_);
  if (clusters == clusters_) {
    topology.groups = groups_;
    topology.entries = entries_;
    topology.host_names = names_;
    return;
  }
  lock.unlock();
  add_hosts_of(clusters, topology);
  lock.lock();
  clusters_ = clusters;
  groups_ = topology.groups;
  entries_ = topology.entries;
  names_ = topology.host_names;
}

}  // namespace rackcast

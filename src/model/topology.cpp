#include "model/topology.hpp"

namespace rackcast {

std::int64_t Topology::core_count() const {
  std::int64_t cores = 0;
  for (const HostGroup& group : groups) cores += group.hardware.cpu.cores() * group.hosts.count;
  return cores;
}

std::int32_t Topology::most_gpus_of_a_host() const {
  std::int32_t most = 0;
  for (const HostGroup& group : groups) most = std::max(most, group.hardware.gpu.devices);
  return most;
}

const HostGroup& Topology::group_of(HostId host) const {
  return *std::ranges::partition_point(groups,
                                       [&](const HostGroup& group) { return group.hosts.end() <= index_of(host); });
}

bool Topology::has_tariff(Signal signal) const {
  return std::ranges::any_of(sites, [&](const Site& site) { return site.tariff(signal).is_known(); });
}

bool Topology::has_budget() const {
  return std::ranges::any_of(sites, [](const Site& site) { return site.budget.is_set(); });
}

bool Topology::has_plant() const {
  return std::ranges::any_of(sites, [](const Site& site) { return !site.plants.empty(); });
}

}  // namespace rackcast

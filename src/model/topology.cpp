#include "model/topology.hpp"

namespace rackcast {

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

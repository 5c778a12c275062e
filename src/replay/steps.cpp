#include "replay/steps.hpp"

#include <algorithm>

namespace rackcast {

std::span<const HostGroup> groups_in(const Topology& topology, HostRange hosts) {
  const auto first_at = [&](std::uint32_t host) {
    return std::ranges::partition_point(topology.groups,
                                        [&](const HostGroup& group) { return group.hosts.first < host; });
  };
  return {first_at(hosts.first), first_at(hosts.end())};
}

std::vector<PowerStep> power_steps(const Schedule& schedule, const AttemptsByHost& attempts_by_host,
                                   const Topology& topology, HostRange hosts, Millis from, Millis to) {
  Shares unwanted;
  const HostReplay::Setting setting{schedule, attempts_by_host, topology, Millis{0}, unwanted};
  std::vector<PowerStep> changes;
  PowerChanges power_changes(changes);
  std::vector<PowerStep> steps{{from, 0}};
  for (const HostGroup& group : groups_in(topology, hosts)) {
    steps[0].power += Nanowatts{idle_power_nw(group)} * group.hosts.count;
    for (std::uint32_t host = group.hosts.first; host < group.hosts.end(); ++host) {
      if (!attempts_by_host.is_untouched(HostId{host}))
        HostReplay(setting, HostId{host}, group, from).advance(to, power_changes);
    }
  }
  std::ranges::sort(changes, {}, &PowerStep::time);
  for (const PowerStep& change : changes) {
    if (change.time != steps.back().time) steps.push_back({change.time, steps.back().power});
    steps.back().power += change.power;
  }
  return steps;
}

}  // namespace rackcast

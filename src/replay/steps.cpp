#include "replay/steps.hpp"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

#include "base/radix_sort.hpp"

namespace rackcast {
namespace {

// For all sites together. A step takes about 40 bytes.
constexpr std::size_t most_steps_kept = 8'000'000;

std::vector<PowerStep> power_steps(const Schedule& schedule, const AttemptsByHost& attempts_by_host,
                                   const Topology& topology, HostRange hosts, Millis from, Millis to) {
  const HostReplay::Setting setting{schedule, attempts_by_host, topology, Millis{0}};
  std::vector<PowerChanges::Change> changes;
  PowerChanges power_changes(changes);
  std::vector<PowerStep> steps{{from, 0}};
  for (const HostGroup& group : groups_in(topology, hosts)) {
    steps[0].power += Nanowatts{idle_power_nw(group)} * group.hosts.count;
    for (std::uint32_t host = group.hosts.first; host < group.hosts.end(); ++host) {
      if (!attempts_by_host.is_untouched(HostId{host}))
        HostReplay(setting, HostId{host}, group, from).advance(to, power_changes);
    }
  }
  radix_sort(changes, static_cast<std::uint64_t>((to - from).count()),
             [from](const PowerChanges::Change& change) { return (change.time - from).count(); });
  for (const auto& [time, change_nw] : changes) {
    if (time != steps.back().time) steps.push_back({time, steps.back().power});
    steps.back().power += change_nw;
  }
  return steps;
}

// The changes of a short span are sorted within the cache. But each span walks through all earlier visits of each
// host, so there are many spans only if the visits have many fragments, or if memory leaves no choice.
std::size_t count_step_spans(const Schedule& schedule, const AttemptsByHost& attempts_by_host, HostRange hosts) {
  constexpr std::size_t changes_in_cache = 32'768;
  constexpr std::size_t changes_in_memory = 2'000'000;
  std::size_t visits = 1;
  std::size_t changes = 0;
  for (std::uint32_t host = hosts.first; host < hosts.end(); ++host) {
    changes += attempts_by_host.changes(HostId{host}).size();
    for (const AttemptId attempt : attempts_by_host.visits(HostId{host})) {
      ++visits;
      changes += schedule.task(schedule.attempt(attempt).task).profile.fragments().size() + 1;
    }
  }
  return 1 + std::max(std::min(changes / changes_in_cache, 2 * changes / visits), changes / changes_in_memory);
}

}  // namespace

std::span<const HostGroup> groups_in(const Topology& topology, HostRange hosts) {
  const auto first_at = [&](std::uint32_t host) {
    return std::ranges::partition_point(topology.groups,
                                        [&](const HostGroup& group) { return group.hosts.first < host; });
  };
  return {first_at(hosts.first), first_at(hosts.end())};
}

std::shared_ptr<const SharedSteps> shared_steps_of(const Schedule& schedule,
                                                   const std::shared_ptr<const AttemptsByHost>& attempts_by_host,
                                                   const Topology& topology, HostRange hosts) {
  SharedSteps::Source source{.steps_between =
                                 [&schedule, attempts_by_host, &topology, hosts](Millis from, Millis to) {
                                   return power_steps(schedule, *attempts_by_host, topology, hosts, from, to);
                                 },
                             .count_spans = [&schedule, attempts_by_host,
                                             hosts] { return count_step_spans(schedule, *attempts_by_host, hosts); },
                             .most_kept = most_steps_kept * hosts.count / topology.host_count()};
  return std::make_shared<const SharedSteps>(std::move(source), schedule.end);
}

}  // namespace rackcast

#include "replay/steps.hpp"

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <numeric>
#include <utility>
#include <vector>

namespace rackcast {
namespace {

// For all sites together. A step takes about 40 bytes.
constexpr std::size_t most_steps_kept = 8'000'000;

// A radix sort, since a week of a cluster has millions of changes. All times lie in [from, to).
void sort_by_time(std::vector<PowerChanges::Change>& changes, Millis from, Millis to) {
  constexpr std::size_t digit_bits = 12;
  constexpr std::size_t digits = std::size_t{1} << digit_bits;
  if (changes.size() < digits / 8) {
    std::ranges::sort(changes, {}, &PowerChanges::Change::time);
    return;
  }
  const auto time_bits = static_cast<std::size_t>(std::bit_width(static_cast<std::uint64_t>((to - from).count())));
  std::vector<PowerChanges::Change> sorted(changes.size());
  for (std::size_t shift = 0; shift < time_bits; shift += digit_bits) {
    const auto digit_of = [&](Millis time) {
      return (static_cast<std::size_t>((time - from).count()) >> shift) % digits;
    };
    std::vector<std::size_t> places(digits + 1);
    for (const PowerChanges::Change& change : changes) ++places[digit_of(change.time) + 1];
    std::partial_sum(places.begin(), places.end(), places.begin());
    for (const PowerChanges::Change& change : changes) sorted[places[digit_of(change.time)]++] = change;
    changes.swap(sorted);
  }
}

std::vector<PowerStep> power_steps(const Schedule& schedule, const AttemptsByHost& attempts_by_host,
                                   const Topology& topology, HostRange hosts, Millis from, Millis to) {
  Shares unwanted;
  const HostReplay::Setting setting{schedule, attempts_by_host, topology, Millis{0}, unwanted};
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
  sort_by_time(changes, from, to);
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
      changes += schedule.task(schedule.attempt(attempt).task).profile.fragments.size() + 1;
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

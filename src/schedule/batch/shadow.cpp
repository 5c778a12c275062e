#include "schedule/batch/shadow.hpp"

#include <algorithm>

namespace rackcast {
namespace {

// The extra hosts of a cluster that the head may not use.
constexpr std::int64_t out_of_reach = INT64_MIN;

}  // namespace

Shadow::Shadow(BatchState& state)
    : placed_(state.placed()),
      free_hosts_(state.free_hosts()),
      extra_hosts_(free_hosts_.cluster_count()),
      leaving_(free_hosts_.host_count()) {}

void Shadow::begin_cast(const Need& head, ClusterList clusters, Millis time) {
  head_ = head;
  time_ = time;
  fitting_clusters_ = 0;
  ++casts_;
  std::ranges::fill(extra_hosts_, out_of_reach);
  for (const std::uint32_t cluster : clusters) {
    extra_hosts_[cluster] = free_hosts_.count(head, cluster) - head.hosts;
    fitting_clusters_ += extra_hosts_[cluster] >= 0 ? 1 : 0;
  }
}

inline void Shadow::let_leave(const PlacedTask& task) {
  if (extra_hosts_[task.cluster] == out_of_reach) return;
  add_room(task.cluster, hosts_freed_by(task));
  note_leaving(task);
}

void Shadow::cast(const Need& head, ClusterList clusters, Millis now) {
  begin_cast(head, clusters, never);
  for (const auto& [expected_end, task] : placed_) {
    if (expected_end > time_) break;
    let_leave(task);
    if (fitting_clusters_ > 0) time_ = std::max(expected_end, now + one_ms);
  }
}

void Shadow::cast_at(const Need& head, ClusterList clusters, Millis time) {
  begin_cast(head, clusters, time);
  for (const auto& [expected_end, task] : placed_) {
    if (expected_end > time) break;
    let_leave(task);
  }
}

void Shadow::add(const PlacedTask& task, Millis expected_end) {
  if (expected_end <= time_) {
    note_leaving(task);
  } else {
    add_room(task.cluster, -hosts_freed_by(task));
  }
}

std::int64_t Shadow::hosts_lost_to(const Need& need, std::span<const HostId> hosts) const {
  return std::ranges::count_if(hosts, [&](HostId host) { return is_lost_to(need, host); });
}

bool Shadow::is_delayed_by(const Need& need, std::span<const HostId> hosts) const {
  return is_delayed_by_loss(free_hosts_.block_of(hosts.front()).cluster, hosts_lost_to(need, hosts));
}

std::int64_t Shadow::delayed_up_to_mib(const Need& need, std::uint32_t cluster, bool is_last_cluster) const {
  if (!is_delayed_by_loss(cluster, need.hosts)) return not_delayed;
  const FreeHosts::Pool& pool = free_hosts_.pool_of(cluster);
  if (free_hosts_.takes_whole_hosts(need, pool.most) && pool.least.suits(need) && pool.least.suits(head_)) {
    return pool.least.total.memory_mib;
  }
  // A task with more memory delays the head too if it fits the hosts that the head loses here. If it could go to a
  // later cluster instead, it must fit all the other hosts as well.
  std::int64_t unvisited = need.hosts;
  std::int64_t lost = 0;
  std::int64_t least_memory_mib = INT64_MAX;
  free_hosts_.for_each_with_room(need, cluster, PowerState::on, [&](HostId host) {
    const bool is_lost = is_lost_to(need, host);
    lost += is_lost ? 1 : 0;
    if (is_lost || !is_last_cluster) {
      least_memory_mib = std::min(least_memory_mib, free_hosts_.unreserved(host).memory_mib);
    }
    --unvisited;
    if (unvisited == 0 || !is_delayed_by_loss(cluster, lost + unvisited)) return false;
    return !is_last_cluster || !is_delayed_by_loss(cluster, lost);
  });
  return is_delayed_by_loss(cluster, lost) ? least_memory_mib : not_delayed;
}

bool Shadow::is_lost_to(const Need& need, HostId host) const {
  const Leaving gone = leaving(host);
  return fits_on(host, gone) && !fits_on(host, {gone.resources - need.per_host, gone.tasks - 1});
}

bool Shadow::is_delayed_by_loss(std::uint32_t cluster, std::int64_t hosts) const {
  return fitting_clusters_ == 1 && extra_hosts_[cluster] >= 0 && hosts > extra_hosts_[cluster];
}

inline Shadow::Leaving Shadow::leaving(HostId host) const {
  const Leaving& entry = leaving_[index_of(host)];
  return entry.cast == casts_ ? entry : Leaving{};
}

inline bool Shadow::fits_on(HostId host, const Leaving& leaving) const {
  return free_hosts_.has_room(host, head_, leaving.resources, leaving.tasks);
}

inline bool Shadow::is_counted(const PlacedTask& task) const {
  return free_hosts_.takes_whole_hosts(
      task.need, task.block != nullptr ? task.block->capacity : free_hosts_.pool_of(task.cluster).most);
}

// On how many more hosts the head fits if the task leaves too.
inline std::int64_t Shadow::hosts_freed_by(const PlacedTask& task) const {
  if (is_counted(task)) {
    if (task.block != nullptr) return task.block->capacity.suits(head_) ? task.need.hosts : 0;
    if (free_hosts_.pool_of(task.cluster).least.suits(head_)) return task.need.hosts;
    return std::ranges::count_if(task.hosts,
                                 [&](HostId host) { return free_hosts_.block_of(host).capacity.suits(head_); });
  }
  return std::ranges::count_if(task.hosts, [&](HostId host) {
    const Leaving gone = leaving(host);
    return !fits_on(host, gone) && fits_on(host, {gone.resources + task.need.per_host, gone.tasks + 1});
  });
}

inline void Shadow::note_leaving(const PlacedTask& task) {
  if (is_counted(task)) return;
  for (const HostId host : task.hosts) {
    const Leaving gone = leaving(host);
    leaving_[index_of(host)] = {gone.resources + task.need.per_host, gone.tasks + 1, casts_};
  }
}

inline void Shadow::add_room(std::uint32_t cluster, std::int64_t hosts) {
  std::int64_t& extra = extra_hosts_[cluster];
  fitting_clusters_ -= extra >= 0 ? 1 : 0;
  extra += hosts;
  fitting_clusters_ += extra >= 0 ? 1 : 0;
}

}  // namespace rackcast

#include "schedule/batch/free_hosts.hpp"

#include <algorithm>

#include "base/error.hpp"

namespace rackcast {
namespace {

Resources least_of(const Resources& left, const Resources& right) {
  return {std::min(left.cores, right.cores), std::min(left.memory_mib, right.memory_mib),
          std::min(left.gpus, right.gpus)};
}

}  // namespace

FreeHosts::FreeHosts(const ScheduleInput& input, const Fleet& fleet, bool exclusive)
    : fleet_(fleet),
      exclusive_(exclusive),
      least_{INT32_MAX, INT32_MAX, INT32_MAX},
      entries_(fleet.size()),
      open_{HostSet(fleet.size()), HostSet(fleet.size()), HostSet(fleet.size())},
      partly_used_(fleet.size()) {
  for (const ScheduleInput::Group& group : input.groups) {
    const Capacity capacity = capacity_of(group.hardware);
    if (blocks_.empty() || blocks_.back().cluster != group.cluster || blocks_.back().capacity != capacity) {
      first_block_.resize(group.cluster + 1, blocks_.size());
      blocks_.push_back({.hosts = {group.hosts.first, 0}, .cluster = group.cluster, .capacity = capacity});
    }
    blocks_.back().hosts.count += group.hosts.count;
    block_of_.resize(group.hosts.end(), static_cast<std::uint32_t>(blocks_.size() - 1));
    any_can_sleep_ = any_can_sleep_ || group.hardware.sleep.has_value();
  }
  first_block_.resize(input.clusters.size() + 1, blocks_.size());
  for (const Task& task : input.tasks->tasks) least_ = least_of(least_, need_of(task).per_host);
  for (std::size_t host = 0; host < fleet.size(); ++host) update(id_at<HostId>(host));
}

void FreeHosts::expect(const Need& need) {
  if (need.per_host.holds(least_)) return;
  least_ = least_of(least_, need.per_host);
  for (std::size_t host = 0; host < fleet_.size(); ++host) update(id_at<HostId>(host));
}

inline FreeHosts::Use FreeHosts::use_of(HostId host) const {
  const HostStatus& status = fleet_[host];
  if (!status.is_up) return Use::closed;
  if (status.tasks == 0) return Use::empty;
  invariant(exclusive_ ? status.tasks == 1 : unreserved(host).holds({}), "no host is overbooked");
  return !exclusive_ && unreserved(host).holds(least_) ? Use::partly_used : Use::closed;
}

inline void FreeHosts::tally(HostId host, Entry entry, std::int64_t sign) {
  if (entry.use == Use::closed) return;
  Block& block = blocks_[block_of_[index_of(host)]];
  open_[index_of(entry.power)].flip(host);
  if (entry.use == Use::empty) {
    block.empty += sign;
  } else {
    block.partly_used += sign;
    partly_used_.flip(host);
  }
}

void FreeHosts::update(HostId host) {
  const Entry entry{use_of(host), fleet_[host].power};
  tally(host, std::exchange(entries_[index_of(host)], entry), -1);
  tally(host, entry, 1);
}

bool FreeHosts::fits_empty_topology(const Need& need, ClusterList clusters) const {
  return std::ranges::any_of(clusters, [&](std::uint32_t cluster) {
    std::int64_t found = 0;
    for (const Block& block : blocks_of(cluster)) found += block.capacity.suits(need) ? block.hosts.count : 0;
    return found >= need.hosts;
  });
}

std::int64_t FreeHosts::most_open_hosts(ClusterList clusters) const {
  std::int64_t most = 0;
  for (const std::uint32_t cluster : clusters) {
    std::int64_t open = 0;
    for (const Block& block : blocks_of(cluster)) open += block.empty + block.partly_used;
    most = std::max(most, open);
  }
  return most;
}

std::int64_t FreeHosts::count(const Need& need, std::uint32_t cluster, std::int64_t enough) const {
  std::int64_t found = 0;
  for (const Block& block : blocks_of(cluster)) {
    if (!block.capacity.suits(need)) continue;
    found += block.empty;
    if (found >= enough) break;
    if (block.partly_used == 0 || takes_whole_hosts(need, block)) continue;
    partly_used_.for_each(block.hosts, [&](HostId host) {
      found += unreserved(host).holds(need.per_host) ? 1 : 0;
      return found < enough;
    });
  }
  return found;
}

std::optional<std::uint32_t> FreeHosts::first_cluster_for(const Need& need, ClusterList clusters) const {
  for (const std::uint32_t cluster : clusters) {
    if (count(need, cluster, need.hosts) >= need.hosts) return cluster;
  }
  return std::nullopt;
}

std::span<const HostId> FreeHosts::choose(const Need& need, ClusterList clusters) {
  chosen_.clear();
  if (need.hosts == 1) {
    // A task of one node goes to a later cluster rather than boot a host.
    gather(need, clusters);
  } else if (const std::optional<std::uint32_t> cluster = first_cluster_for(need, clusters)) {
    gather(need, {&*cluster, 1});
  }
  return chosen_;
}

void FreeHosts::gather(const Need& need, ClusterList clusters) {
  const auto take = [&](HostId host) {
    if (entries_[index_of(host)].use == Use::empty || unreserved(host).holds(need.per_host)) chosen_.push_back(host);
    return std::cmp_less(chosen_.size(), need.hosts);
  };
  for (const HostSet& open : std::span(open_).first(any_can_sleep_ ? open_.size() : 1)) {
    for (const std::uint32_t cluster : clusters) {
      for (const Block& block : blocks_of(cluster)) {
        if (block.empty + block.partly_used == 0 || !block.capacity.suits(need)) continue;
        if (!open.for_each(block.hosts, take)) return;
      }
    }
  }
}

Millis FreeHosts::start_on(std::span<const HostId> hosts, Millis now) const {
  Millis start = now;
  for (const HostId host : hosts) {
    const HostStatus& status = fleet_[host];
    if (status.power == PowerState::booting) start = std::max(start, status.on_at);
    if (status.power == PowerState::off) start = std::max(start, later_by(now, status.hardware->sleep->boot));
  }
  return start;
}

}  // namespace rackcast

#include "schedule/batch/free_hosts.hpp"

#include <algorithm>
#include <map>
#include <utility>

#include "base/error.hpp"

namespace rackcast {

FreeHosts::FreeHosts(const ScheduleInput& input, const Fleet& fleet, bool exclusive)
    : fleet_(fleet),
      exclusive_(exclusive),
      least_(least_need_of(*input.tasks)),
      entries_(fleet.size()),
      open_{HostSet(fleet.size()), HostSet(fleet.size()), HostSet(fleet.size())},
      empty_(fleet.size()) {
  for (std::uint32_t cluster = 0; cluster < input.clusters.size(); ++cluster) {
    add_cluster(std::ranges::equal_range(input.groups, cluster, {}, &ScheduleInput::Group::cluster), cluster,
                input.clusters[cluster].hosts);
  }
  first_block_.push_back(blocks_.size());
  for (const Block& block : blocks_) memory_sizes_mib_.push_back(block.capacity.total.memory_mib);
  std::ranges::sort(memory_sizes_mib_);
  for (std::size_t host = 0; host < fleet.size(); ++host) update(id_at<HostId>(host));
}

void FreeHosts::add_cluster(std::span<const ScheduleInput::Group> groups, std::uint32_t cluster, HostRange hosts) {
  first_block_.push_back(blocks_.size());
  const Capacity first = groups.empty() ? Capacity{no_room} : capacity_of(groups.front().hardware);
  Pool pool{.hosts = hosts, .least = first, .most = first};
  std::map<Capacity, std::size_t> block_of_capacity;
  for (const ScheduleInput::Group& group : groups) {
    const Capacity capacity = capacity_of(group.hardware);
    const auto& [total, has_working_gpu] = capacity;
    const auto [block, is_new] = block_of_capacity.try_emplace(capacity, blocks_.size());
    if (is_new) blocks_.push_back({.cluster = cluster, .capacity = capacity});
    blocks_[block->second].hosts += group.hosts.count;
    block_of_.resize(group.hosts.end(), static_cast<std::uint32_t>(block->second));
    pool.least = {least_of(pool.least.total, total), pool.least.has_working_gpu && has_working_gpu};
    pool.most = {most_of(pool.most.total, total), pool.most.has_working_gpu || has_working_gpu};
    any_can_sleep_ = any_can_sleep_ || group.hardware.sleep.has_value();
  }
  pools_.push_back(pool);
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
  invariant(exclusive_ ? status.tasks == 1 : !unreserved(host).has_negative_part(), "no host is overbooked");
  return !exclusive_ && unreserved(host).holds(least_) ? Use::partly_used : Use::closed;
}

inline void FreeHosts::tally(HostId host, Entry entry, std::int64_t sign) {
  if (entry.use == Use::closed) return;
  Pool& pool = pools_[fleet_[host].cluster];
  open_[index_of(entry.power)].flip(host);
  if (entry.use == Use::empty) {
    pool.empty += sign;
    empty_.flip(host);
  } else {
    pool.partly_used += sign;
  }
}

inline Capacity FreeHosts::room_on(HostId host) const {
  if (entries_[index_of(host)].use == Use::closed) return {no_room};
  return {unreserved(host), block_of(host).capacity.has_working_gpu};
}

void FreeHosts::update(HostId host) {
  const Entry entry{use_of(host), fleet_[host].power};
  tally(host, std::exchange(entries_[index_of(host)], entry), -1);
  tally(host, entry, 1);
  if (index_) index_->update(host, room_on(host));
}

FreeHosts::Lookup FreeHosts::look_up(Need need, const Pool& pool) const {
  if (!index_) {
    index_ = std::make_unique<RoomIndex>(fleet_, pools_.size());
    for (std::size_t host = 0; host < fleet_.size(); ++host) {
      index_->update(id_at<HostId>(host), room_on(id_at<HostId>(host)));
    }
  }
  // Tasks that take whole hosts have the same answer unless the memory of some host lies between theirs.
  std::int64_t& memory_mib = need.per_host.memory_mib;
  if (takes_whole_hosts(need, pool.most)) memory_mib = *std::ranges::lower_bound(memory_sizes_mib_, memory_mib);
  RoomIndex::Answer& answer = index_->answer_for(need);
  return {answer, index_->refresh_if_it_pays(answer, need)};
}

bool FreeHosts::fits_empty_topology(const Need& need, ClusterList clusters) const {
  return std::ranges::any_of(clusters, [&](std::uint32_t cluster) {
    if (pools_[cluster].least.suits(need)) return std::cmp_greater_equal(pools_[cluster].hosts.count, need.hosts);
    std::int64_t found = 0;
    return std::ranges::any_of(blocks_of(cluster), [&](const Block& block) {
      found += block.capacity.suits(need) ? block.hosts : 0;
      return found >= need.hosts;
    });
  });
}

std::int64_t FreeHosts::most_open_hosts(ClusterList clusters) const {
  std::int64_t most = 0;
  for (const std::uint32_t cluster : clusters) {
    most = std::max(most, pools_[cluster].empty + pools_[cluster].partly_used);
  }
  return most;
}

std::int64_t FreeHosts::count(const Need& need, std::uint32_t cluster, std::int64_t enough) const {
  const Pool& pool = pools_[cluster];
  if (pool.empty + pool.partly_used == 0 || !pool.most.suits(need)) return 0;
  if (fits_just_the_empty(need, pool) || (pool.empty >= enough && pool.least.suits(need))) return pool.empty;
  const auto [answer, is_current] = look_up(need, pool);
  if (is_current) return answer.count_in(cluster);
  std::int64_t found = 0;
  for (const HostSet& open : std::span(open_).first(any_can_sleep_ ? open_.size() : 1)) {
    open.for_each(pool.hosts, [&](HostId host) {
      ++answer.hosts_searched;
      found += index_->has_room(host, need) ? 1 : 0;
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
    chosen_.push_back(host);
    return std::cmp_less(chosen_.size(), need.hosts);
  };
  for (const PowerState power : {PowerState::on, PowerState::booting, PowerState::off}) {
    for (const std::uint32_t cluster : clusters) {
      if (!for_each_with_room(need, cluster, power, take)) return;
    }
    if (!any_can_sleep_) return;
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

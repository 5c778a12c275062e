#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "model/batch_rules.hpp"
#include "schedule/fleet.hpp"
#include "schedule/host_set.hpp"
#include "schedule/room_index.hpp"

namespace rackcast {

using ClusterList = std::span<const std::uint32_t>;

// An index of the fleet that tells where a task fits without overcommitting. Empty hosts are counted, so a task that
// takes whole hosts, and suits all those of a cluster, costs no search. For the others there is a `RoomIndex`.
class FreeHosts {
 public:
  // The hosts of one cluster that have the same capacity, whether or not they are neighbours.
  struct Block {
    std::uint32_t cluster = 0;
    Capacity capacity;
    std::int64_t hosts = 0;
  };

  // All hosts of one cluster.
  struct Pool {
    HostRange hosts;
    Capacity least;  // Every host has at least this,
    Capacity most;   // and none has more than this.
    std::int64_t empty = 0;
    std::int64_t partly_used = 0;
  };

  FreeHosts(const ScheduleInput& input, const Fleet& fleet, bool exclusive);

  // Must be called for each task before any question about that task: a host counts as full when no task that is
  // expected could join it.
  void expect(const Need& need);
  void update(HostId host);

  [[nodiscard]] bool fits_empty_topology(const Need& need, ClusterList clusters) const;
  // No task with more hosts than this fits in any of these clusters.
  [[nodiscard]] std::int64_t most_open_hosts(ClusterList clusters) const;
  // Counts the hosts of the cluster that have room. It may stop counting at `enough`.
  [[nodiscard]] std::int64_t count(const Need& need, std::uint32_t cluster, std::int64_t enough = INT64_MAX) const;
  [[nodiscard]] std::optional<std::uint32_t> first_cluster_for(const Need& need, ClusterList clusters) const;
  // The hosts that the task would take, or none. The list lasts until the next call.
  [[nodiscard]] std::span<const HostId> choose(const Need& need, ClusterList clusters);
  // Visits the hosts of the cluster that have room and are in that state, in host order, while `visit` returns true.
  // False if it was stopped.
  template <class Visit>
  bool for_each_with_room(const Need& need, std::uint32_t cluster, PowerState power, const Visit& visit) const {
    const Pool& pool = pools_[cluster];
    const HostSet& open = open_[index_of(power)];
    if (pool.empty + pool.partly_used == 0 || !pool.most.suits(need)) return true;
    if (fits_just_the_empty(need, pool)) return open.for_each_also_in(empty_, pool.hosts, visit);
    const auto [answer, is_current] = look_up(need, pool);
    if (is_current) return open.for_each_also_in(answer.hosts(), pool.hosts, visit);
    return open.for_each(pool.hosts, [&](HostId host) {
      ++answer.hosts_searched;
      return !index_->has_room(host, need) || visit(host);
    });
  }

  // When all of these hosts would be on if a task were placed there now.
  [[nodiscard]] Millis start_on(std::span<const HostId> hosts, Millis now) const;
  [[nodiscard]] bool any_can_sleep() const { return any_can_sleep_; }

  [[nodiscard]] const HostStatus& status_of(HostId host) const { return fleet_[host]; }
  [[nodiscard]] Resources unreserved(HostId host) const {
    return block_of(host).capacity.total - fleet_[host].reserved;
  }
  // Whether the host would have room with `tasks_gone` fewer tasks, which hold `freed`. Both may be negative.
  [[nodiscard]] bool has_room(HostId host, const Need& need, const Resources& freed, std::int32_t tasks_gone) const {
    const HostStatus& status = fleet_[host];
    if (!status.is_up || !block_of(host).capacity.suits(need)) return false;
    return exclusive_ ? status.tasks == tasks_gone : (unreserved(host) + freed).holds(need.per_host);
  }
  // Whether such a task is always alone on a host with no more than this capacity.
  [[nodiscard]] bool takes_whole_hosts(const Need& need, const Capacity& capacity) const {
    return exclusive_ || !capacity.total.holds(need.per_host + least_);
  }

  [[nodiscard]] const Pool& pool_of(std::uint32_t cluster) const { return pools_[cluster]; }
  [[nodiscard]] const Block& block_of(HostId host) const { return blocks_[block_of_[index_of(host)]]; }
  [[nodiscard]] std::span<const Block> blocks_of(std::uint32_t cluster) const {
    return std::span(blocks_).subspan(first_block_[cluster], first_block_[cluster + 1] - first_block_[cluster]);
  }
  [[nodiscard]] std::size_t host_count() const { return block_of_.size(); }
  [[nodiscard]] std::size_t cluster_count() const { return pools_.size(); }

 private:
  enum class Use : std::uint8_t { closed, empty, partly_used };
  struct Entry {
    Use use = Use::closed;
    PowerState power = PowerState::on;
  };

  struct Lookup {
    RoomIndex::Answer& answer;
    bool is_current;
  };

  void add_cluster(std::span<const ScheduleInput::Group> groups, std::uint32_t cluster, HostRange hosts);
  [[nodiscard]] Use use_of(HostId host) const;
  [[nodiscard]] Capacity room_on(HostId host) const;
  [[nodiscard]] bool fits_just_the_empty(const Need& need, const Pool& pool) const {
    return pool.least.suits(need) && (pool.partly_used == 0 || takes_whole_hosts(need, pool.most));
  }
  [[nodiscard]] Lookup look_up(Need need, const Pool& pool) const;
  void tally(HostId host, Entry entry, std::int64_t sign);
  void gather(const Need& need, ClusterList clusters);

  const Fleet& fleet_;
  bool exclusive_;
  bool any_can_sleep_ = false;
  Resources least_;  // No task takes less of anything.

  std::vector<Pool> pools_;  // By cluster.
  std::vector<Block> blocks_;
  std::vector<std::size_t> first_block_;  // By cluster, with one more entry for the end.
  std::vector<std::uint32_t> block_of_;
  std::vector<std::int64_t> memory_sizes_mib_;  // Of all blocks, sorted.
  std::vector<Entry> entries_;
  std::array<HostSet, 3> open_;  // The empty and the partly used hosts, by power state.
  HostSet empty_;
  mutable std::unique_ptr<RoomIndex> index_;  // Made when it is first needed, which in many runs is never.
  std::vector<HostId> chosen_;
};

}  // namespace rackcast

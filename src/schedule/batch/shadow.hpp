#pragma once

#include <cstdint>
#include <vector>

#include "schedule/batch/discipline.hpp"

// EASY backfilling makes one promise, to the head of the queue when it does not fit: no later task will delay it. The
// *shadow time* is the earliest expected end of a placed task at which the head fits. The *extra hosts* are those that
// will have room for the head then, beyond the ones that it needs. A later task may start now if it is expected to end
// by the shadow time, or if the head would still fit with that task in place.
//
// For example, a cluster has 8 hosts. Task A holds 4 until 10:00, task B holds 2 until 12:00, and the head needs 5. It
// fits when A ends, so the shadow time is 10:00, with 6 free hosts of which 1 is extra. On the 2 hosts that are free
// now, a task of 2 hosts may start only if it ends by 10:00, while a task of 1 host may run for any length of time.

namespace rackcast {

// The shadow time and the extra hosts for the head of one queue.
class Shadow {
 public:
  explicit Shadow(BatchState& state);

  // Works out the shadow of a head that does not fit now.
  void cast(const Need& head, ClusterList clusters, Millis now);
  // The same for a shadow time that is given, as when the head also waits for power. It must lie after the present.
  void cast_at(const Need& head, ClusterList clusters, Millis time);
  // Takes account of a task that was placed after the shadow was cast.
  void add(const PlacedTask& task, Millis expected_end);

  // The shadow time, which is `never` if the head must wait for hosts that are down.
  [[nodiscard]] Millis time() const { return time_; }
  // Negative if the cluster has too few hosts for the head at the shadow time.
  [[nodiscard]] std::int64_t extra_hosts(std::uint32_t cluster) const { return extra_hosts_[cluster]; }
  // How many of these hosts would have room for the head at the shadow time, but not if a task were still on them.
  [[nodiscard]] std::int64_t hosts_lost_to(const Need& need, std::span<const HostId> hosts) const;
  // Whether the head would no longer fit at the shadow time if a task, placed now, were still on these hosts.
  [[nodiscard]] bool is_delayed_by(const Need& need, std::span<const HostId> hosts) const;
  // The same for a task that fits in the cluster and takes its first hosts with room, where all hosts are on. Returns
  // `not_delayed` if the head is not delayed. Otherwise a like task delays it too, with any larger memory up to the one
  // returned. A std::optional would cost the benchmark batch-blocked-100k about 10 ms more.
  [[nodiscard]] std::int64_t delayed_up_to_mib(const Need& need, std::uint32_t cluster, bool is_last_cluster) const;
  static constexpr std::int64_t not_delayed = -1;

 private:
  // What leaves a host by the shadow time.
  struct Leaving {
    Resources resources;
    std::int32_t tasks = 0;
    std::uint64_t cast = 0;  // The entry holds only if this is the number of the latest cast.
  };

  void begin_cast(const Need& head, ClusterList clusters, Millis time);
  void let_leave(const PlacedTask& task);
  [[nodiscard]] Leaving leaving(HostId host) const;
  [[nodiscard]] bool fits_on(HostId host, const Leaving& leaving) const;
  [[nodiscard]] bool is_lost_to(const Need& need, HostId host) const;
  [[nodiscard]] bool is_counted(const PlacedTask& task) const;
  [[nodiscard]] std::int64_t hosts_freed_by(const PlacedTask& task) const;
  [[nodiscard]] bool is_delayed_by_loss(std::uint32_t cluster, std::int64_t hosts) const;
  void note_leaving(const PlacedTask& task);
  void add_room(std::uint32_t cluster, std::int64_t hosts);

  const BatchState::Placed& placed_;
  const FreeHosts& free_hosts_;
  Need head_;
  Millis time_ = never;
  // By cluster: the hosts with room for the head, less those that it needs.
  std::vector<std::int64_t> extra_hosts_;
  std::size_t fitting_clusters_ = 0;
  // By host. Tasks that take whole hosts are only counted, and have no entries here.
  std::vector<Leaving> leaving_;
  std::uint64_t casts_ = 0;
};

}  // namespace rackcast

#pragma once

#include <cstdint>
#include <vector>

#include "schedule/batch/discipline.hpp"

namespace rackcast {

// EASY's promise to the head of a queue: the earliest expected end at which it fits, and the room it has then.
class Shadow {
 public:
  explicit Shadow(BatchState& state);

  // The head does not fit now.
  void cast(const Need& head, ClusterList clusters, Millis now);
  // Takes account of a task that was placed since.
  void add(const PlacedTask& task, Millis expected_end);

  // `never` if the head must wait for hosts that are down.
  [[nodiscard]] Millis time() const { return time_; }
  // Whether the head would no longer fit then if a task, placed now, were still there.
  [[nodiscard]] bool is_delayed_by(const Need& need, std::span<const HostId> hosts) const;
  // The same for a task that takes whole hosts of one block.
  [[nodiscard]] bool is_delayed_by(const Need& need, const FreeHosts::Block& block) const;

 private:
  // What leaves a host by the shadow time.
  struct Leaving {
    Resources resources;
    std::int32_t tasks = 0;
    std::uint64_t cast = 0;  // The entry is void unless this is the latest.
  };

  [[nodiscard]] Leaving leaving(HostId host) const;
  [[nodiscard]] bool fits_on(HostId host, const Leaving& leaving) const;
  [[nodiscard]] bool is_counted(const PlacedTask& task) const;
  [[nodiscard]] std::int64_t hosts_freed_by(const PlacedTask& task) const;
  [[nodiscard]] bool is_delayed_by_loss(std::uint32_t cluster, std::int64_t hosts) const;
  void note_leaving(const PlacedTask& task);
  void add_room(std::uint32_t cluster, std::int64_t hosts);

  const BatchState::Placed& placed_;
  const FreeHosts& free_hosts_;
  Need head_;
  Millis time_ = never;
  std::vector<std::int64_t> extra_hosts_;  // By cluster: those with room for the head, less those it needs.
  std::size_t fitting_clusters_ = 0;
  std::vector<Leaving> leaving_;  // By host. Tasks that take whole hosts are only counted.
  std::uint64_t casts_ = 0;
};

}  // namespace rackcast

#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "base/time.hpp"
#include "schedule/host_set.hpp"

namespace rackcast {

// Which hosts the plans of one backfill cycle have taken, over time.
class PlanTimeline {
 public:
  explicit PlanTimeline(std::size_t hosts) : sets_(1, HostSet(hosts)) {}

  void clear();
  void add(std::span<const HostId> hosts, Millis from, Millis to);
  // Removes the hosts that are planned at some time in [from, to).
  void remove_planned(HostSet& hosts, Millis from, Millis to) const;

 private:
  // A slot lasts until the next one begins.
  struct Slot {
    Millis from;
    std::size_t set;
  };

  [[nodiscard]] std::size_t slot_at(Millis time) const;
  // Returns the slot that then begins at this time.
  std::size_t split_at(Millis time);

  std::vector<Slot> slots_{{-never, 0}};
  std::vector<HostSet> sets_;  // They outlast a cycle, so that the next allocates none. The first stays empty.
};

}  // namespace rackcast

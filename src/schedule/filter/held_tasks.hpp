#pragma once

#include <cstdint>
#include <map>

#include "schedule/batch/backlog.hpp"
#include "schedule/filter/placement.hpp"
#include "schedule/position_set.hpp"

namespace rackcast {

// Deferred tasks of one length, arranged by what they need. While only some sites are low, and those are full, a pass
// would offer every one of them in vain. This lets it go straight to the next task for which those sites have room.
class HeldTasks {
 public:
  explicit HeldTasks(Placement& placement) : placement_(&placement) {}

  void add(QueuePosition position, TaskId id, const Task& task);
  void remove(QueuePosition position, TaskId id, const Task& task);
  // The first task at `from` or behind it for which the sites may have room, or `no_position`.
  [[nodiscard]] QueuePosition first_with_room(QueuePosition from, SiteMask sites) const;

 private:
  Placement* placement_;
  std::map<std::int32_t, Backlog> by_binding_;
};

}  // namespace rackcast

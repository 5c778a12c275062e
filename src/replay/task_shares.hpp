#pragma once

#include "engine/schedule.hpp"
#include "replay/attribution.hpp"

namespace rackcast {

// Adds up the visits of each task as they end, since a job log can have too many visits to keep.
//
// A task's visits are added in the order of their hosts, so that the rounding does not depend on the windows of the
// replay. The visits of one attempt end together, and so come in that order by themselves. Those of a task with
// several attempts are kept until the end, and sorted.
class TaskShares {
 public:
  TaskShares(const Schedule& schedule, bool has_footprints);

  // Empties the list. The lists of one window must come in host order.
  void take(EndedVisits& ended);
  [[nodiscard]] Shares finish() &&;

 private:
  void add(const EndedVisits& ended, std::size_t index);

  const Schedule& schedule_;
  Shares shares_;
  EndedVisits of_repeated_tasks_;
};

}  // namespace rackcast

#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>

#include "base/event_queue.hpp"
#include "model/schedule_input.hpp"
#include "schedule/policy.hpp"
#include "schedule/power/signal_sums.hpp"

namespace rackcast {

// Under `shift`, a task that becomes ready plans its start for the time at which a forecast promises the least carbon
// or cost. It waits here until then, outside any queue, so it blocks no other task and reserves nothing.
class PlannedStarts {
 public:
  // The arguments must outlive it.
  PlannedStarts(const StartShift& shift, const ScheduleInput& input, Dispatcher& dispatcher);

  // Plans the start of a task that has just become ready, by the signal at the site of `cluster`. Returns false if the
  // best time is now, and then does not hold the task.
  bool hold(TaskId id, std::uint32_t cluster, Millis estimate, Millis now);

  [[nodiscard]] std::size_t size() const { return held_.size(); }
  [[nodiscard]] Millis next_release() { return held_.next(); }
  // Lets go of one task whose planned start has come.
  [[nodiscard]] std::optional<TaskId> release(Millis now) { return held_.take_due(now); }

 private:
  const StartShift& shift_;
  const ScheduleInput& input_;
  Dispatcher& dispatcher_;
  std::map<const Series*, SignalSums> sums_;
  EventQueue<TaskId> held_;
};

}  // namespace rackcast

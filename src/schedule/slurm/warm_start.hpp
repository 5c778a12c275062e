#pragma once

#include "base/event_queue.hpp"
#include "schedule/slurm/slurm_state.hpp"

namespace rackcast {

// Before `replayUntil`, starts each job when its log says that it started, or as soon after that as its hosts have
// room. The jobs that are due go by that time, and none blocks another.
class WarmStart {
 public:
  explicit WarmStart(SlurmState& state);

  void add(TaskId id) { coming_.add(due_time(id), id); }
  void run(Millis now);
  [[nodiscard]] Millis next_due() { return coming_.next(); }
  // Moves the jobs that still wait to the queue of the policy.
  void hand_over();

 private:
  [[nodiscard]] Millis due_time(TaskId id) const;

  SlurmState& state_;
  EventQueue<TaskId> coming_;
  LaneQueue due_;  // The jobs of one lane ask for the same.
  HostSet hosts_;
};

}  // namespace rackcast

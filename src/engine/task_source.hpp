#pragma once

#include <cstdint>

#include "base/ids.hpp"
#include "base/time.hpp"
#include "model/workload.hpp"

namespace rackcast {

// Why an attempt ended.
enum class Outcome : std::uint8_t { completed, timed_out, failed, paused, cut_off };

class Submitter {
 public:
  virtual ~Submitter() = default;
  // Submits a task now, whatever its `submission` says. What it borrows must outlive the schedule.
  virtual TaskId submit(const Task& task) = 0;
};

// Adds tasks to a run as it goes, beside those of the trace, and decides when the run ends.
// It hears only of its own tasks.
class TaskSource {
 public:
  virtual ~TaskSource() = default;

  // Called at every instant at which anything happens, after the trace's submissions and before the pass.
  virtual void submit_due(Millis now, Submitter& submitter) = 0;
  virtual void on_started(TaskId task, Millis now) = 0;
  // The attempt was interrupted, and the task is queued again.
  virtual void on_requeued(TaskId task, Millis now) = 0;
  // The task is COMPLETED, or else TERMINATED. A task that is not admitted ends within `submit`.
  virtual void on_finished(TaskId task, Millis now, bool has_completed) = 0;

  // The next instant at which it submits even if nothing else happens, or `never`. If that is the present
  // one, the submissions and the pass are repeated.
  [[nodiscard]] virtual Millis next_wake() const = 0;
  // Ends the run. Attempts that still run then are cut off.
  [[nodiscard]] virtual bool is_done() const = 0;
};

}  // namespace rackcast

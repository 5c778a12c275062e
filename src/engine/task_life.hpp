#pragma once

#include <cstdint>
#include <vector>

#include "engine/schedule.hpp"
#include "schedule/policy.hpp"

namespace rackcast {

// The life cycle of tasks outside their attempts: submission, waiting for parents, the queue, and their end.
class TaskLife {
 public:
  TaskLife(Schedule& schedule, Policy& policy, TaskSource* source);

  [[nodiscard]] Millis next_submission() const {
    return submitted_ < trace_.tasks.size() ? trace_.tasks[submitted_].submission : never;
  }
  void submit_due(Millis now) {
    while (next_submission() <= now) submit(id_at<TaskId>(submitted_++), now);
  }
  TaskId submit_added(const Task& task, Millis now);

  void start(TaskId id, Millis now);
  // Each of these three takes a task that has just left its hosts, or the queue.
  void complete(TaskId id, Millis now);
  void terminate(TaskId id, bool was_running, Millis now);
  void requeue(TaskId id, bool was_running, Millis now);
  // The children that completions have released join the queue together, in task order.
  void queue_released(Millis now);

  [[nodiscard]] const ServiceCounts& counts() const { return counts_; }
  [[nodiscard]] bool all_finished() const {
    return std::cmp_equal(counts_.tasks_completed + counts_.tasks_terminated, schedule_.records.size());
  }

 private:
  void submit(TaskId id, Millis now);
  void queue(TaskId id, Millis now);
  void terminate_with_descendants(TaskId id, Millis now);
  [[nodiscard]] bool is_from_source(TaskId id) const { return index_of(id) >= trace_.tasks.size(); }

  Schedule& schedule_;
  const TaskSet& trace_;
  Policy& policy_;
  TaskSource* source_;
  ServiceCounts counts_;
  std::size_t submitted_ = 0;  // How many tasks of the trace have been submitted.

  // These two lists are by task, and are empty if no task has a parent.
  std::vector<std::uint32_t> unfinished_parents_;
  std::vector<bool> has_terminated_parent_;
  std::vector<TaskId> released_;
  std::vector<TaskId> to_terminate_;
};

}  // namespace rackcast

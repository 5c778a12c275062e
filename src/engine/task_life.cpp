#include "engine/task_life.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "base/huge_pages.hpp"

namespace rackcast {

TaskLife::TaskLife(Schedule& schedule, Policy& policy, TaskSource* source)
    : schedule_(schedule), trace_(*schedule.trace), policy_(policy), source_(source) {
  reserve_in_huge_pages(schedule.records, trace_.tasks.size());
  schedule.records.resize(trace_.tasks.size());
  if (trace_.child_ids.empty()) return;
  unfinished_parents_.resize(trace_.tasks.size());
  has_terminated_parent_.resize(trace_.tasks.size());
  for (const TaskId child : trace_.child_ids) ++unfinished_parents_[index_of(child)];
}

TaskId TaskLife::submit_added(const Task& task, Millis now) {
  const auto id = id_at<TaskId>(schedule_.records.size());
  schedule_.added_tasks.emplace_back(task).submission = now;
  schedule_.records.emplace_back();
  submit(id, now);
  return id;
}

void TaskLife::submit(TaskId id, Millis now) {
  schedule_.prefetch_after(id);
  ++counts_.tasks_total;
  const bool may_have_parents = index_of(id) < unfinished_parents_.size();
  if (may_have_parents && has_terminated_parent_[index_of(id)]) {
    terminate_with_descendants(id, now);
    return;
  }
  TaskRecord& record = schedule_.records[index_of(id)];
  const bool is_ready = !may_have_parents || unfinished_parents_[index_of(id)] == 0;
  if (is_ready) record.ready = now;
  if (!policy_.admits(schedule_.task(id))) {
    record.is_unplaceable = true;
    terminate_with_descendants(id, now);
  } else if (is_ready) {
    queue(id, now);
  }
}

void TaskLife::queue(TaskId id, Millis now) {
  ++counts_.tasks_pending;
  policy_.on_queued(id, now);
}

void TaskLife::start(TaskId id, Millis now) {
  schedule_.prefetch_after(id);  // Tasks mostly start in task order, but maybe long after their submission.
  --counts_.tasks_pending;
  ++counts_.tasks_active;
  if (is_from_source(id)) source_->on_started(id, now);
}

void TaskLife::complete(TaskId id, Millis now) {
  --counts_.tasks_active;
  ++counts_.tasks_completed;
  TaskRecord& record = schedule_.records[index_of(id)];
  invariant(record.finished == never, "a task ends once");
  record.finished = now;
  record.has_completed = true;
  for (const TaskId child : trace_.children(id)) {
    if (--unfinished_parents_[index_of(child)] == 0 && index_of(child) < submitted_) released_.push_back(child);
  }
  if (is_from_source(id)) source_->on_finished(id, now, true);
}

void TaskLife::queue_released(Millis now) {
  if (released_.empty()) return;
  std::ranges::sort(released_);
  for (const TaskId id : released_) {
    TaskRecord& record = schedule_.records[index_of(id)];
    if (record.finished != never) continue;
    record.ready = now;
    queue(id, now);
  }
  released_.clear();
}

void TaskLife::terminate(TaskId id, bool was_running, Millis now) {
  invariant(schedule_.record(id).finished == never, "a task ends once");
  --(was_running ? counts_.tasks_active : counts_.tasks_pending);
  terminate_with_descendants(id, now);
}

void TaskLife::requeue(TaskId id, bool was_running, Millis now) {
  --(was_running ? counts_.tasks_active : counts_.tasks_pending);
  queue(id, now);
  if (is_from_source(id)) source_->on_requeued(id, now);
}

void TaskLife::terminate_with_descendants(TaskId id, Millis now) {
  to_terminate_.assign(1, id);
  while (!to_terminate_.empty()) {
    const TaskId next = to_terminate_.back();
    to_terminate_.pop_back();
    TaskRecord& record = schedule_.records[index_of(next)];
    if (record.finished != never) continue;
    record.finished = now;
    ++counts_.tasks_terminated;
    for (const TaskId child : trace_.children(next)) {
      has_terminated_parent_[index_of(child)] = true;
      if (index_of(child) < submitted_) to_terminate_.push_back(child);
    }
  }
  if (is_from_source(id)) source_->on_finished(id, now, false);
}

}  // namespace rackcast

#include "climate/forecast/machine_source.hpp"

#include <algorithm>

namespace rackcast {

void WorkflowSource::submit_due(Millis now, Submitter& submitter) {
  if (now < setup_.start) return;
  submission_.advance(now - setup_.start);
  for (const std::uint32_t batch_job : submission_.take_submitted()) {
    // Noted first, since a task that does not fit ends within `submit`.
    batch_jobs_.push_back(batch_job);
    batch_numbers_.push_back(submission_.batch_job(batch_job).number);
    const TaskId task = submitter.submit(task_of(batch_job));
    invariant(index_of(task) + 1 == setup_.first_task + batch_jobs_.size(), "added tasks are numbered in order");
  }
}

void WorkflowSource::on_started(TaskId task, Millis now) {
  submission_.on_started(batch_job_of(task), now - setup_.start);
}

void WorkflowSource::on_requeued(TaskId task, Millis now) {
  submission_.on_requeued(batch_job_of(task), now - setup_.start);
}

// Nothing slows a task, so the workflow's own clock ends a job at the instant at which its task completes.
void WorkflowSource::on_finished(TaskId task, Millis now, bool has_completed) {
  if (!has_completed) submission_.on_terminated(batch_job_of(task), now - setup_.start);
}

std::optional<TaskId> WorkflowSource::task_that_ran(std::uint32_t batch_number) const {
  const auto found = std::ranges::lower_bound(batch_numbers_, batch_number);
  if (found == batch_numbers_.end() || *found != batch_number) return std::nullopt;
  return id_at<TaskId>(setup_.first_task + static_cast<std::size_t>(found - batch_numbers_.begin()));
}

std::int64_t WorkflowSource::cores_of(JobIndex job) const {
  const NodeRequest& request = use_.requests[plan_.workflow.jobs[job].section];
  return request.nodes * request.cores_per_node;
}

// Both layouts set the time limit, and give the cores that are busy over time in place of a demand.
NodeRequest WorkflowSource::lay_out_in_turn(std::span<const Submission::Slot> slots, Task& task,
                                            std::vector<Fragment>& shares) const {
  NodeRequest largest;
  bool has_ended = false;
  for (const Submission::Slot& slot : slots) {
    const NodeRequest& request = use_.requests[plan_.workflow.jobs[slot.job].section];
    largest = {std::max(largest.nodes, request.nodes), std::max(largest.cores_per_node, request.cores_per_node)};
    task.time_limit += plan_.of(slot.job).wallclock;
    if (has_ended) continue;
    shares.push_back(
        {(shares.empty() ? Millis{0} : shares.back().end) + slot.length, static_cast<double>(cores_of(slot.job))});
    has_ended = slot.times_out;
  }
  return largest;
}

NodeRequest WorkflowSource::lay_out_side_by_side(std::span<const Submission::Slot> slots, Task& task,
                                                 std::vector<Fragment>& shares) const {
  std::vector<Submission::Slot> by_length(slots.begin(), slots.end());
  std::ranges::sort(by_length, {}, &Submission::Slot::length);
  std::int64_t busy = 0;
  for (const Submission::Slot& slot : slots) busy += cores_of(slot.job);
  const std::int64_t node_size = setup_.cpu.cores();
  const NodeRequest whole{(busy + node_size - 1) / node_size, std::min(busy, node_size)};
  for (const Submission::Slot& slot : by_length) {
    task.time_limit = std::max(task.time_limit, plan_.of(slot.job).wallclock);
    if (shares.empty() || shares.back().end < slot.length) shares.push_back({slot.length, static_cast<double>(busy)});
    busy -= cores_of(slot.job);
  }
  return whole;
}

Task WorkflowSource::task_of(std::uint32_t batch_job) {
  const std::span<const Submission::Slot> slots = submission_.batch_job(batch_job).slots;
  std::vector<Fragment>& fragments = profiles_.emplace_back();
  Task task{.name = plan_.workflow.sections[plan_.workflow.jobs[slots.front().job].section].name,
            .time_limit = Millis{0},
            .partition = setup_.partition};
  const NodeRequest request = submission_.batch_job(batch_job).is_chain ? lay_out_in_turn(slots, task, fragments)
                                                                        : lay_out_side_by_side(slots, task, fragments);
  for (Fragment& fragment : fragments) {
    fragment.cpu_mhz = fragment.cpu_mhz / static_cast<double>(request.nodes) * setup_.cpu.core_speed_mhz;
  }
  task.profile = {fragments};
  task.duration = task.profile.length();
  task.node_count = static_cast<std::int32_t>(std::min<std::int64_t>(request.nodes, INT32_MAX));
  task.cpu_count = static_cast<std::int32_t>(request.cores_per_node);
  task.cpu_capacity_mhz = task.cpu_count * setup_.cpu.core_speed_mhz;
  return task;
}

}  // namespace rackcast

#include "climate/forecast/machine_source.hpp"

#include <algorithm>
#include <map>
#include <utility>

namespace rackcast {

void WorkflowSource::submit_due(Millis now, Submitter& submitter) {
  if (now < setup_.start) return;
  submission_.advance(now - setup_.start);
  for (const std::uint32_t batch_job : submission_.take_submitted()) {
    last_submission_ = now;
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

// A chain needs the cores of its largest job, and the batch job those of its widest stage.
NodeRequest WorkflowSource::request_for(std::span<const JobSlot> slots) const {
  std::map<std::pair<std::uint32_t, std::uint32_t>, std::int64_t> cores_of_chain;
  std::map<std::uint32_t, std::int64_t> cores_of_stage;
  std::int64_t widest = 0;
  for (const JobSlot& slot : slots) {
    std::int64_t& chain = cores_of_chain[{slot.stage, slot.chain}];
    const std::int64_t more = std::max<std::int64_t>(cores_of(slot.job) - chain, 0);
    chain += more;
    widest = std::max(widest, cores_of_stage[slot.stage] += more);
  }
  const std::int64_t node_size = setup_.cpu.cores();
  return {(widest + node_size - 1) / node_size, std::min(widest, node_size)};
}

// The demand on each node follows the cores that are busy.
std::vector<Fragment> WorkflowSource::profile_of(std::span<const JobSlot> slots, std::int64_t nodes) const {
  std::map<Millis, std::int64_t> change_at;
  for (const JobSlot& slot : slots) {
    if (slot.offset == never) continue;
    change_at[slot.offset] += cores_of(slot.job);
    change_at[slot.offset + slot.length] -= cores_of(slot.job);
  }
  std::vector<Fragment> fragments;
  std::int64_t busy = 0;
  for (const auto& [time, change] : change_at) {
    const double demand_mhz = static_cast<double>(busy) / static_cast<double>(nodes) * setup_.cpu.core_speed_mhz;
    if (time > Millis{0}) fragments.push_back({time, demand_mhz});
    busy += change;
  }
  return fragments;
}

Task WorkflowSource::task_of(std::uint32_t batch_job) {
  const std::span<const JobSlot> slots = submission_.batch_job(batch_job).slots;
  Task task{.time_limit = submission_.batch_job(batch_job).time_limit,
            .partition = setup_.partition,
            .name = plan_.workflow.sections[plan_.workflow.jobs[slots.front().job].section].name};
  const NodeRequest request = request_for(slots);
  task.profile = {profiles_.emplace_back(profile_of(slots, request.nodes))};
  task.duration = task.profile.length();
  task.node_count = static_cast<std::int32_t>(std::min<std::int64_t>(request.nodes, INT32_MAX));
  task.cpu_count = static_cast<std::int32_t>(request.cores_per_node);
  task.cpu_capacity_mhz = task.cpu_count * setup_.cpu.core_speed_mhz;
  return task;
}

}  // namespace rackcast

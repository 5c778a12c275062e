#include "schedule/batch/open_queue.hpp"

#include <algorithm>
#include <ranges>

#include "base/error.hpp"
#include "base/text.hpp"

namespace rackcast {

OpenQueue::OpenQueue(BatchState& state, const ScheduleInput& input, Millis time_zero, std::string name)
    : state_(state), tasks_(input.tasks->tasks), time_zero_(time_zero), name_(std::move(name)) {}

void OpenQueue::on_queued(const QueuedTask& task) {
  queue_.insert(task.key);
  has_news_ = true;
}

void OpenQueue::on_left(const PlacedTask& task, Millis /*expected_end*/, Millis /*now*/) {
  running_.erase(starts_.extract(task.task).mapped());
  has_news_ = true;
}

void OpenQueue::run(Millis now) {
  now_ = now;
  if (std::exchange(has_news_, false) || wake_ <= now) ask(now);
  refuse_standstill();
}

void OpenQueue::ask(Millis now) {
  const Decision decision = decide(now);
  const auto unsubmitted = tasks_.end() - std::ranges::upper_bound(tasks_, now, {}, &Task::submission);
  const std::size_t to_come = static_cast<std::size_t>(unsubmitted) + held_tasks();
  if (decision.is_last && (!queue_.empty() || !running_.empty() || to_come > 0)) {
    refuse(fmt("returned before the end of the run, with {} waiting, {} running and {} to come; it must keep yielding",
               count_of(queue_.size(), "task"), running_.size(), to_come));
  }
  if (decision.wake && *decision.wake <= now) {
    refuse(fmt("yielded {}, which does not lie ahead; times are ms since 1970", (time_zero_ + *decision.wake).count()));
  }
  wake_ = decision.wake.value_or(never);
}

void OpenQueue::refuse_standstill() {
  next_check_ = never;
  if (wake_ != never || queue_.empty() || !running_.empty() || held_tasks() > 0) return;
  // The tasks to come may all be too large, and then none of them calls for a pass.
  if (tasks_.back().submission > now_) {
    next_check_ = tasks_.back().submission;
    return;
  }
  for (std::size_t host = 0; host < state_.free_hosts().host_count(); ++host) {
    if (!state_.free_hosts().status_of(id_at<HostId>(host)).is_up) return;
  }
  refuse(fmt(
      "left {} waiting, the first being task {}, though none runs or is to come; it must start one, or yield a time",
      count_of(queue_.size(), "task"), id_in_trace(queue_.begin()->task)));
}

void OpenQueue::refuse(std::string_view complaint) const {
  throw InputError(fmt("at now_ms {}, the policy {} {}", (time_zero_ + now_).count(), name_, complaint));
}

std::vector<TaskId> OpenQueue::queued() const {
  std::vector<TaskId> ids(queue_.size());
  std::ranges::transform(queue_, ids.begin(), &QueueKey::task);
  return ids;
}

std::vector<TaskId> OpenQueue::running() const { return std::views::values(running_) | std::ranges::to<std::vector>(); }

void OpenQueue::check_hosts(const QueuedTask& task, std::span<const HostId> hosts) const {
  const std::int32_t id = id_in_trace(task.key.task);
  if (std::cmp_not_equal(hosts.size(), task.need.hosts)) {
    refuse(fmt("gave {} to task {}, whose node_count is {}", count_of(hosts.size(), "host"), id, task.need.hosts));
  }
  std::vector sorted(hosts.begin(), hosts.end());
  std::ranges::sort(sorted);
  if (std::ranges::adjacent_find(sorted) != sorted.end()) refuse(fmt("gave one host twice to task {}", id));
  const FreeHosts& free_hosts = state_.free_hosts();
  if (free_hosts.block_of(sorted.front()).cluster != free_hosts.block_of(sorted.back()).cluster) {
    refuse(fmt("gave hosts of two clusters to task {}", id));
  }
}

bool OpenQueue::fits_on(const QueuedTask& task, std::span<const HostId> hosts) const {
  const FreeHosts& free_hosts = state_.free_hosts();
  return std::ranges::binary_search(state_.queues().clusters(task.queue), free_hosts.block_of(hosts.front()).cluster) &&
         std::ranges::all_of(hosts, [&](HostId host) { return free_hosts.has_room(host, task.need, {}, 0); });
}

const PlacedTask* OpenQueue::start(TaskId id, std::optional<std::span<const HostId>> hosts) {
  if (!state_.is_queued(id)) refuse(fmt("started task {}, which is not queued", id_in_trace(id)));
  const QueuedTask task = state_.describe(id);
  if (hosts) {
    check_hosts(task, *hosts);
    if (!fits_on(task, *hosts)) return nullptr;
  } else {
    hosts = state_.free_hosts().choose(task.need, state_.queues().clusters(task.queue));
    if (hosts->empty()) return nullptr;
  }
  const StartOrder order(state_.free_hosts().start_on(*hosts, now_), placements_++);
  queue_.erase(task.key);
  running_.emplace(order, id);
  starts_.emplace(id, order);
  return &state_.place(task, *hosts).second;
}

}  // namespace rackcast

#include "schedule/slurm/warm_start.hpp"

#include <cstdint>
#include <optional>
#include <vector>

namespace rackcast {

WarmStart::WarmStart(SlurmState& state)
    : state_(state), due_([this](TaskId id) { return QueuePlace{0, in_ms(due_time(id)), id}; }) {}

Millis WarmStart::due_time(TaskId id) const {
  const Task& task = state_.task(id);
  return task.recorded_wait ? task.submission + *task.recorded_wait : state_.job(id).ready;
}

void WarmStart::run(Millis now) {
  while (const std::optional<TaskId> id = coming_.take_due(now)) {
    const JobRequest& request = state_.job(*id).request;
    due_.add({.kinds = {static_cast<std::int64_t>(request.suitable->index)}, .amounts = request.amounts()},
             {.order = in_ms(due_time(*id)), .task = *id});
  }
  due_.begin_walk();
  while (const std::optional<TaskId> id = due_.next()) {
    if (state_.occupancy().open().empty()) return;
    const JobRequest& request = state_.job(*id).request;
    hosts_ = request.suitable->hosts;
    hosts_ -= state_.calendar().in_downtime();
    state_.occupancy().keep_hosts_with_room(hosts_, request);
    if (state_.choice().has_enough(hosts_, request.hosts)) {
      due_.take();
      state_.start(*id, hosts_);
    } else {
      due_.skip_rest_of_lane();
    }
  }
}

void WarmStart::hand_over() {
  std::vector<TaskId> waiting;
  while (const std::optional<TaskId> id = coming_.take_due(never)) waiting.push_back(*id);
  due_.begin_walk();
  while (const std::optional<TaskId> id = due_.next()) waiting.push_back(*id);
  for (const TaskId id : waiting) state_.enqueue(id);
}

}  // namespace rackcast

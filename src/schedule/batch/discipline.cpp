#include "schedule/batch/discipline.hpp"

#include <algorithm>

#include "base/error.hpp"

namespace rackcast {

BatchState::BatchState(const ScheduleInput& input, const Fleet& fleet, Dispatcher& dispatcher, bool exclusive)
    : dispatcher_(dispatcher),
      queues_(input),
      free_hosts_(input, fleet, exclusive),
      stays_(input.tasks->tasks.size()),
      is_queued_(stays_.size()) {}

QueuedTask BatchState::enqueue(TaskId id, Millis now) {
  if (index_of(id) >= stays_.size()) {
    stays_.resize(index_of(id) + 1);
    is_queued_.resize(stays_.size());
  }
  Millis& ready = stays_[index_of(id)].ready;
  ready = std::min(ready, now);
  invariant(!is_queued(id), "a task is in the queue once");
  is_queued_[index_of(id)] = true;
  return describe(id);
}

QueuedTask BatchState::describe(TaskId id) const {
  const Task& task = dispatcher_.task(id);
  return {.key = {stays_[index_of(id)].ready, id},
          .estimate = estimate_of(task),
          .need = need_of(task),
          .queue = queues_.queue_of(task)};
}

const BatchState::Placed::value_type& BatchState::place(const QueuedTask& task, std::span<const HostId> hosts) {
  const FreeHosts::Block& block = free_hosts_.block_of(hosts.front());
  const bool is_in_one_block =
      free_hosts_.blocks_of(block.cluster).size() == 1 ||
      std::ranges::all_of(hosts, [&](HostId host) { return &free_hosts_.block_of(host) == &block; });
  const TaskId id = task.key.task;
  is_queued_[index_of(id)] = false;
  const Millis start = dispatcher_.place(id, hosts);
  const auto placement =
      placed_.emplace(later_by(start, task.estimate), PlacedTask{.need = task.need,
                                                                 .task = id,
                                                                 .cluster = block.cluster,
                                                                 .block = is_in_one_block ? &block : nullptr,
                                                                 .hosts = {hosts.begin(), hosts.end()}});
  stays_[index_of(id)].placement = placement;
  return *placement;
}

BatchState::Placed::node_type BatchState::release(TaskId id) {
  return placed_.extract(std::exchange(stays_[index_of(id)].placement, {}));
}

}  // namespace rackcast

#include "schedule/batch/discipline.hpp"

#include <algorithm>
#include <bit>
#include <utility>

#include "base/error.hpp"

namespace rackcast {
namespace {

// Gives whole numbers in the order of the real ones, since those are quicker to compare. The bits of a positive double
// rise with its value, and those of a negative one fall. Adding 0 turns -0 into 0.
std::int64_t rank_of_number(double number) {
  const auto bits = std::bit_cast<std::int64_t>(number + 0.0);
  return bits < 0 ? bits ^ INT64_MAX : bits;
}

}  // namespace

BatchState::BatchState(const ScheduleInput& input, const Fleet& fleet, Dispatcher& dispatcher,
                       const BatchPolicy& policy)
    : dispatcher_(dispatcher),
      fleet_(fleet),
      order_(policy.order),
      is_exclusive_(policy.exclusive),
      queues_(input),
      free_hosts_(input, fleet, policy.exclusive),
      stays_(input.tasks->tasks.size()),
      is_queued_(stays_.size()) {
  if (input.has_speedup()) least_speedups_.emplace(input, queues_);
  if (input.policy_budgets.has_value()) budgets_.emplace(input, dispatcher, policy.power.estimate);
  if (policy.power.shift) held_.emplace(*policy.power.shift, input, dispatcher);
}

Millis BatchState::due_time(TaskId id) const {
  const Task& task = dispatcher_.task(id);
  return task.recorded_wait ? task.submission + *task.recorded_wait : ready_time(id);
}

Millis BatchState::estimate_on(TaskId id, std::span<const HostId> hosts) const {
  return estimate_of(dispatcher_.task(id), fleet_.speedup_of(hosts));
}

// A task joins the queue when it is ready, or at its planned start.
QueueKey BatchState::key_of(TaskId id, Millis joined) const {
  const Stay& stay = stays_[index_of(id)];
  if (own_order_) return {rank_of_number(own_order_(id, joined, stay.estimate)), turn_, id};
  switch (order_) {
    case QueueOrder::submission:
      return {joined.count(), turn_, id};
    case QueueOrder::shortest:
      return {stay.estimate.count(), turn_, id};
    case QueueOrder::smallest:
      return {rank_of_number(in_ms(stay.estimate) * static_cast<double>(dispatcher_.task(id).total_cores())), turn_,
              id};
    case QueueOrder::widest:
      return {-dispatcher_.task(id).total_cores(), turn_, id};
    case QueueOrder::recorded:
      return {due_time(id).count(), 0, id};
  }
  std::unreachable();
}

BatchState::Stay& BatchState::note_ready(TaskId id, Millis now) {
  if (index_of(id) >= stays_.size()) {
    stays_.resize(index_of(id) + 1);
    is_queued_.resize(stays_.size());
  }
  Stay& stay = stays_[index_of(id)];
  if (stay.ready == never) {
    const Task& task = dispatcher_.task(id);
    stay.ready = now;
    stay.estimate = estimate_of(task, least_speedups_ ? least_speedups_->of(need_of(task), queues_.queue_of(task)) : 1);
  }
  return stay;
}

bool BatchState::hold(TaskId id, Millis now) {
  if (!held_) return false;
  const Stay& stay = note_ready(id, now);
  if (stay.key != before_all_keys) return false;
  const Task& task = dispatcher_.task(id);
  const auto could_hold = [&](std::uint32_t cluster) {
    return free_hosts_.fits_empty_topology(need_of(task), {&cluster, 1});
  };
  return held_->hold(id, *std::ranges::find_if(queues_.clusters(queues_.queue_of(task)), could_hold), stay.estimate,
                     now);
}

QueuedTask BatchState::enqueue(TaskId id, Millis now) {
  if (Stay& stay = note_ready(id, now); stay.key == before_all_keys) {
    if (std::exchange(last_joined_, now) != now) ++turn_;
    stay.key = key_of(id, now);
  }
  invariant(!is_queued(id), "a task is in the queue once");
  is_queued_[index_of(id)] = true;
  return describe(id);
}

QueuedTask BatchState::describe(TaskId id) const {
  const Task& task = dispatcher_.task(id);
  return {.key = stays_[index_of(id)].key,
          .estimate = stays_[index_of(id)].estimate,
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
  const Millis estimate = least_speedups_ ? estimate_on(id, hosts) : task.estimate;
  const auto placement =
      placed_.emplace(later_by(start, estimate), PlacedTask{.need = task.need,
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

void BatchState::reject_for_lack_of_power(TaskId id) {
  is_queued_[index_of(id)] = false;
  dispatcher_.reject_for_lack_of_power(id);
}

}  // namespace rackcast

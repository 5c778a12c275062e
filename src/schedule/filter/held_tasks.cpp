#include "schedule/filter/held_tasks.hpp"

#include <algorithm>
#include <optional>

namespace rackcast {
namespace {

QueuedTask as_queued(QueuePosition position, TaskId id, const Task& task) {
  return {.key = {static_cast<std::int64_t>(position), 0, id}, .estimate = Millis{0}, .need = need_of(task)};
}

}  // namespace

void HeldTasks::add(QueuePosition position, TaskId id, const Task& task) {
  by_binding_[placement_->binding_of(task)].add(as_queued(position, id, task));
}

void HeldTasks::remove(QueuePosition position, TaskId id, const Task& task) {
  by_binding_[placement_->binding_of(task)].remove(as_queued(position, id, task));
}

QueuePosition HeldTasks::first_with_room(QueuePosition from, SiteMask sites) const {
  const QueueKey before{static_cast<std::int64_t>(from) - 1, UINT32_MAX, {}};
  QueuePosition first = no_position;
  for (const auto& [binding, backlog] : by_binding_) {
    const std::optional<QueueKey> key = backlog.first(before, INT64_MAX, [&](const Need& need, const Backlog::Bounds&) {
      return placement_->may_have_room(need, binding, sites);
    });
    if (key) first = std::min(first, static_cast<QueuePosition>(key->rank));
  }
  return first;
}

}  // namespace rackcast

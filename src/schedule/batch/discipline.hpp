#pragma once

#include <compare>
#include <cstdint>
#include <map>
#include <memory>
#include <vector>

#include "schedule/batch/free_hosts.hpp"
#include "schedule/policy.hpp"

namespace rackcast {

// Orders the tasks of a queue. A task keeps its key when it is queued again after a failure.
struct QueueKey {
  Millis ready;
  TaskId task;
  auto operator<=>(const QueueKey&) const = default;
};

// All that a batch policy may know of a queued task.
struct QueuedTask {
  QueueKey key;
  Millis estimate;
  Need need;
  std::uint32_t queue = 0;
};

struct PlacedTask {
  Need need;
  TaskId task{};
  std::uint32_t cluster = 0;
  const FreeHosts::Block* block = nullptr;  // Null if its hosts lie in several blocks.
  std::vector<HostId> hosts;
};

// What all batch policies know: the queues' clusters, the free hosts, and when placed tasks should end.
class BatchState {
 public:
  // The placed tasks by their expected end, which is start + estimate. For a task that outlives its estimate, that is
  // not after the present.
  using Placed = std::multimap<Millis, PlacedTask>;

  BatchState(const ScheduleInput& input, const Fleet& fleet, Dispatcher& dispatcher, bool exclusive);

  [[nodiscard]] const BatchQueues& queues() const { return queues_; }
  [[nodiscard]] FreeHosts& free_hosts() { return free_hosts_; }
  [[nodiscard]] const Placed& placed() const { return placed_; }

  [[nodiscard]] QueuedTask enqueue(TaskId id, Millis now);
  // The task must have been queued at some time.
  [[nodiscard]] QueuedTask describe(TaskId id) const;
  [[nodiscard]] bool is_queued(TaskId id) const { return is_queued_[index_of(id)]; }
  const Placed::value_type& place(const QueuedTask& task, std::span<const HostId> hosts);
  [[nodiscard]] Placed::node_type release(TaskId id);

 private:
  struct Stay {
    Millis ready = never;
    Placed::const_iterator placement;
  };

  Dispatcher& dispatcher_;
  BatchQueues queues_;
  FreeHosts free_hosts_;
  Placed placed_;
  // These two lists are by task.
  std::vector<Stay> stays_;
  std::vector<bool> is_queued_;
};

// The rule that decides which queued tasks start. It is told what happens, and then runs once.
class Discipline {
 public:
  virtual ~Discipline() = default;

  virtual void on_queued(const QueuedTask& task) = 0;
  virtual void on_left(const PlacedTask& /*task*/, Millis /*expected_end*/, Millis /*now*/) {}
  virtual void on_outage() {}
  virtual void run(Millis now) = 0;
  // When the discipline must run even if nothing happens, or `never`.
  [[nodiscard]] virtual Millis next_wake() const { return never; }
};

// The state must outlive the discipline.
[[nodiscard]] std::unique_ptr<Discipline> make_first_come(BatchState& state, bool backfills);
[[nodiscard]] std::unique_ptr<Discipline> make_conservative(BatchState& state);

}  // namespace rackcast

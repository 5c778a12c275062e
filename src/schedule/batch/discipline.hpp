#pragma once

#include <compare>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <utility>
#include <vector>

#include "schedule/batch/free_hosts.hpp"
#include "schedule/policy.hpp"
#include "schedule/power/planned_starts.hpp"
#include "schedule/power/site_budgets.hpp"

namespace rackcast {

// Orders the tasks of a queue. A task keeps its key when it is queued again after a failure.
struct QueueKey {
  std::int64_t rank;   // What the order of the queue goes by.
  std::uint32_t turn;  // Of tasks with one rank, those that became ready earlier have a lower turn.
  TaskId task;
  auto operator<=>(const QueueKey&) const = default;
};

inline constexpr QueueKey before_all_keys{INT64_MIN, 0, {}};
inline constexpr QueueKey after_all_keys{INT64_MAX, 0, {}};

// An order of the queue that a user supplies. It is asked once for each task, and the least number goes first. No
// number may be NaN.
using OwnOrder = std::function<double(TaskId task, Millis ready, Millis estimate)>;

// All that a batch policy may know of a queued task.
struct QueuedTask {
  QueueKey key;
  Millis estimate;  // At the least speedup of the hosts that could hold the task.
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

  BatchState(const ScheduleInput& input, const Fleet& fleet, Dispatcher& dispatcher, const BatchPolicy& policy);

  // Replaces the policy's order. No task may have been queued yet.
  void order_by(OwnOrder order) { own_order_ = std::move(order); }

  [[nodiscard]] const BatchQueues& queues() const { return queues_; }
  [[nodiscard]] FreeHosts& free_hosts() { return free_hosts_; }
  [[nodiscard]] const Placed& placed() const { return placed_; }
  [[nodiscard]] bool is_exclusive() const { return is_exclusive_; }
  // Null unless the policy plans for a power budget.
  [[nodiscard]] SiteBudgets* budgets() { return budgets_ ? &*budgets_ : nullptr; }
  // Null unless the policy shifts starts.
  [[nodiscard]] PlannedStarts* held() { return held_ ? &*held_ : nullptr; }

  // Returns true if the task is ready for the first time, and is now held until a planned start.
  bool hold(TaskId id, Millis now);
  [[nodiscard]] QueuedTask enqueue(TaskId id, Millis now);
  // The task must have been queued at some time.
  [[nodiscard]] QueuedTask describe(TaskId id) const;
  [[nodiscard]] Millis ready_time(TaskId id) const { return stays_[index_of(id)].ready; }
  // When the task's log says that it started, or else when it became ready.
  [[nodiscard]] Millis due_time(TaskId id) const;
  // The estimate of a task on the hosts that it gets.
  [[nodiscard]] Millis estimate_on(TaskId id, std::span<const HostId> hosts) const;
  [[nodiscard]] bool is_queued(TaskId id) const { return is_queued_[index_of(id)]; }
  const Placed::value_type& place(const QueuedTask& task, std::span<const HostId> hosts);
  [[nodiscard]] Placed::node_type release(TaskId id);
  void reject_for_lack_of_power(TaskId id);

 private:
  struct Stay {
    Millis ready = never;
    Millis estimate{0};
    QueueKey key = before_all_keys;  // It is set when the task first joins the queue.
    Placed::const_iterator placement;
  };

  Stay& note_ready(TaskId id, Millis now);
  [[nodiscard]] QueueKey key_of(TaskId id, Millis joined) const;

  Dispatcher& dispatcher_;
  const Fleet& fleet_;
  QueueOrder order_;
  bool is_exclusive_;
  OwnOrder own_order_;
  BatchQueues queues_;
  std::optional<LeastSpeedups> least_speedups_;  // Unset if no host has a speedup.
  FreeHosts free_hosts_;
  Placed placed_;
  std::optional<SiteBudgets> budgets_;
  std::optional<PlannedStarts> held_;
  Millis last_joined_{0};
  std::uint32_t turn_ = 0;  // Counts the instants at which new tasks have joined the queue.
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
[[nodiscard]] std::unique_ptr<Discipline> make_first_come(BatchState& state, Backfill backfill);
// `make_first_come` gives this one if the state has budgets.
[[nodiscard]] std::unique_ptr<Discipline> make_budgeted(BatchState& state, SiteBudgets& budgets, Backfill backfill);
[[nodiscard]] std::unique_ptr<Discipline> make_recorded_starts(BatchState& state);
[[nodiscard]] std::unique_ptr<Discipline> make_conservative(BatchState& state);

}  // namespace rackcast

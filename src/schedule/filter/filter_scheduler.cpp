#include "schedule/filter/filter_scheduler.hpp"

#include <algorithm>
#include <array>
#include <vector>

#include "base/event_queue.hpp"
#include "model/prefetch.hpp"
#include "model/speedup.hpp"
#include "schedule/filter/held_tasks.hpp"
#include "schedule/filter/placement.hpp"
#include "schedule/filter/signals.hpp"
#include "schedule/position_set.hpp"

namespace rackcast {
namespace {

constexpr Millis quantum = one_second;
constexpr int most_skips = 7;

class FilterScheduler final : public Policy {
 public:
  FilterScheduler(const FilterPolicy& policy, const ScheduleInput& input, const Fleet& fleet, Dispatcher& dispatcher)
      : policy_(policy), input_(input), dispatcher_(dispatcher), placement_(input, policy, fleet) {
    if (policy.time_shift) signals_.emplace(input, *policy.time_shift);
    if (signals_ && signals_->can_differ()) held_.assign(open_lane, HeldTasks(placement_));
    waiting_.reserve(input.tasks->tasks.size());
  }

  bool admits(const Task& task) override { return task.node_count == 1 || placement_.fits_empty_topology(task); }

  void on_queued(TaskId id, Millis now) override {
    const Task& task = dispatcher_.task(id);
    const QueuePosition position = waiting_.size();
    waiting_.emplace_back(id);
    std::size_t lane = open_lane;
    if (signals_ && task.deferrable && task.deadline < never) {
      const Millis estimate = at_speedup(task.duration, has_speedup_ ? placement_.least_speedup_for(task) : 1);
      const Millis latest_start = round_down(task.deadline - estimate, quantum);
      if (now < latest_start) {
        lane = index_of(length_of(estimate));
        latest_starts_.add(latest_start, position);
      }
    }
    lanes_[lane].insert(position);
    if (lane < held_.size()) held_[lane].add(position, id, task);
    if (!is_blocked_) wants_pass_ = true;
  }

  void on_left(TaskId /*id*/, std::span<const HostId> /*hosts*/, Millis /*now*/) override { wants_pass_ = true; }
  void on_host_changed(HostId host) override { placement_.on_host_changed(host); }
  void on_outage(Millis /*now*/) override { wants_pass_ = true; }

  void prepare(Millis now) override {
    if (!signals_) return;
    while (const std::optional<QueuePosition> position = latest_starts_.take_due(now, IsDeferred{*this})) {
      leave(lanes_[0].contains(*position) ? 0 : 1, *position);
      lanes_[open_lane].insert(*position);
      wants_pass_ = true;
    }
    if (signals_->next_row() != now) return;
    signals_->begin_rows(now);
    wants_pass_ = true;
    for (const Cluster& cluster : input_.clusters) {
      if (!signals_->stops_tasks(cluster.site)) continue;
      for (std::uint32_t host = cluster.hosts.first; host < cluster.hosts.end(); ++host) {
        dispatcher_.pause_tasks_on(HostId{host});
      }
    }
  }

  void dispatch(Millis now) override {
    if (std::exchange(wants_pass_, false)) {
      is_blocked_ = false;
      if (!lanes_[open_lane].empty() || !lanes_[0].empty() || !lanes_[1].empty()) pass_due_ = round_up(now, quantum);
    }
    if (pass_due_ != now) return;
    pass_due_ = never;
    run_pass();
  }

  Millis next_wake() override {
    if (!signals_) return pass_due_;
    return std::min({pass_due_, signals_->next_row(), latest_starts_.next(IsDeferred{*this})});
  }

 private:
  struct Waiting {
    TaskId task;
    std::uint8_t skips = 0;
    bool is_known_placeable = false;
  };

  // The queue is kept in three lanes, so that a pass need not look at tasks that are held anyway: short and
  // long tasks before their latest start, and all others.
  static constexpr std::size_t open_lane = 2;
  using Cursors = std::array<QueuePosition, 3>;

  struct IsDeferred {
    const FilterScheduler& scheduler;
    bool operator()(Millis /*latest_start*/, QueuePosition position) const {
      return scheduler.lanes_[0].contains(position) || scheduler.lanes_[1].contains(position);
    }
  };

  [[nodiscard]] const Signals::Lows* lows_of(std::size_t lane) const {
    return lane == open_lane || !signals_ ? nullptr : &signals_->low_for(static_cast<TaskLength>(lane));
  }

  void leave(std::size_t lane, QueuePosition position) {
    lanes_[lane].erase(position);
    const TaskId id = waiting_[position].task;
    if (lane < held_.size()) held_[lane].remove(position, id, dispatcher_.task(id));
  }

  // The next task of the lane that is worth offering; the first if `after` is `no_position`. Room only shrinks during a
  // pass, so a task that is passed over here would have found none at its turn either.
  [[nodiscard]] QueuePosition next_in(std::size_t lane, QueuePosition after) const {
    const Signals::Lows* lows = lows_of(lane);
    if (lows != nullptr && !lows->anywhere) return no_position;
    if (lows != nullptr && !lows->everywhere) {
      return held_[lane].first_with_room(after == no_position ? 0 : after + 1, lows->sites);
    }
    return after == no_position ? lanes_[lane].first() : lanes_[lane].after(after);
  }

  [[nodiscard]] static std::size_t foremost_lane(const Cursors& cursors) {
    const std::size_t deferred = cursors[0] < cursors[1] ? 0 : 1;
    return cursors[deferred] < cursors[open_lane] ? deferred : open_lane;
  }

  // False if the task has been passed over too often, which ends the pass.
  [[nodiscard]] bool skip(QueuePosition position) {
    if (waiting_[position].skips == most_skips) return false;
    ++waiting_[position].skips;
    return true;
  }

  // The model starts again at the head after each placement. A placement makes room for no other task, so starting
  // again could only skip the same tasks once more. One walk through the queue, which counts those skips, is enough.
  [[gnu::noinline]] void run_pass() {
    Cursors cursors;
    for (std::size_t lane = 0; lane < lanes_.size(); ++lane) cursors[lane] = next_in(lane, no_position);
    skipped_.clear();
    for (std::size_t lane = foremost_lane(cursors); cursors[lane] != no_position; lane = foremost_lane(cursors)) {
      const QueuePosition position = std::exchange(cursors[lane], next_in(lane, cursors[lane]));
      __builtin_prefetch(&waiting_[std::min(position + tasks_fetched_ahead, waiting_.size() - 1)]);
      const TaskId id = waiting_[position].task;
      const Task& task = dispatcher_.task(id);
      const Signals::Lows* lows = lows_of(lane);
      const bool may_be_held = lows != nullptr && !lows->everywhere;
      const std::span<const HostId> hosts = placement_.choose(task, may_be_held ? SiteMask(lows->sites) : SiteMask());
      if (!hosts.empty()) {
        leave(lane, position);
        if (lane != open_lane) latest_starts_.note_void(IsDeferred{*this});
        dispatcher_.place(id, hosts);
        if (!std::ranges::all_of(skipped_, [this](QueuePosition passed) { return skip(passed); })) return;
      } else if (may_be_held) {
        continue;
      } else if (!waiting_[position].is_known_placeable && !placement_.fits_empty_topology(task)) {
        leave(lane, position);
        dispatcher_.reject(id);
      } else {
        waiting_[position].is_known_placeable = true;
        if (!policy_.skips || !skip(position)) {
          is_blocked_ = skipped_.empty() && !signals_;
          return;
        }
        skipped_.push_back(position);
      }
    }
  }

  const FilterPolicy& policy_;
  const ScheduleInput& input_;
  Dispatcher& dispatcher_;
  bool has_speedup_ = input_.has_speedup();
  Placement placement_;
  std::optional<Signals> signals_;

  std::vector<Waiting> waiting_;  // By queue position.
  std::array<PositionSet, 3> lanes_;
  std::vector<HeldTasks> held_;  // The tasks of the first two lanes again, if the sites follow different traces.
  EventQueue<QueuePosition> latest_starts_;
  std::vector<QueuePosition> skipped_;
  bool wants_pass_ = false;
  bool is_blocked_ = false;  // The head blocks the queue, so a pass for a task that joins it would do nothing.
  Millis pass_due_ = never;
};

}  // namespace

std::unique_ptr<Policy> make_scheduler(const FilterPolicy& policy, const ScheduleInput& input, const Fleet& fleet,
                                       Dispatcher& dispatcher) {
  return std::make_unique<FilterScheduler>(policy, input, fleet, dispatcher);
}

}  // namespace rackcast

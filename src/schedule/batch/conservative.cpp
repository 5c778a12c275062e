#include <algorithm>
#include <iterator>
#include <list>
#include <set>
#include <utility>
#include <vector>

#include "base/error.hpp"
#include "schedule/batch/availability.hpp"
#include "schedule/batch/discipline.hpp"
#include "schedule/batch/job_array.hpp"

// Conservative backfilling promises a start to every queued task, and no later task may delay any promise. A task that
// joins the queue reserves the earliest time from which enough hosts are free for its whole estimate, given the placed
// tasks and all reservations so far. When a task ends early, the reservations move up in queue order, and none moves
// back. When the plan can no longer hold, after an outage or because a task outlives its estimate, all reservations are
// made afresh. Hosts are only counted, which `ConservativeRules` makes sure is enough.
//
// For example, a cluster has 4 hosts, and task A holds 3 until 10:00. Task B needs 2 hosts for an hour and reserves
// 10:00. Task C needs all 4 for an hour and reserves 11:00. At 9:00 comes task D, which needs 1 host for 3 hours. One
// host is free, but D would still hold it at 11:00 and so delay C, so it reserves 12:00. EASY, which protects only B,
// would start D at once.

namespace rackcast {
namespace {

// The queues have no cluster in common, so one list of reservations serves them all.
class Conservative final : public Discipline {
 public:
  explicit Conservative(BatchState& state) : state_(state), availability_(state.free_hosts().cluster_count()) {}

  void on_queued(const QueuedTask& task) override { newcomers_.push_back(task); }

  void on_left(const PlacedTask& task, Millis expected_end, Millis now) override {
    has_task_left_ = true;
    is_void_ = is_void_ || expected_end < now;
    if (is_void_ || expected_end == now) return;
    availability_[task.cluster].add(now, expected_end, task.need.hosts);
    may_move_up_ = true;
  }

  void on_outage() override { is_void_ = true; }

  void run(Millis now) override {
    const bool is_overdue = !state_.placed().empty() && state_.placed().begin()->first <= now;
    const bool has_task_left = std::exchange(has_task_left_, false);
    if (is_overdue) return run_while_overdue(now);
    if (std::exchange(is_void_, false)) {
      drop_reservations(now);
      admit_newcomers(false);
      for (JobArray& array : queue_) {
        while (!array.is_planned()) plan_next(array, nullptr);
      }
    } else {
      for (Availability& cluster : availability_) cluster.forget_before(now);
      if (has_task_left && may_move_up_) move_up();
      admit_newcomers(true);
    }
    if (next_start_ <= now) start_due(now);
    wake_ = next_start_;
  }

  [[nodiscard]] Millis next_wake() const override { return wake_; }

 private:
  using Queue = std::list<JobArray>;

  struct Due {
    std::uint32_t queue;
    QueueKey key;
    std::uint32_t cluster;
    auto operator<=>(const Due&) const = default;
  };

  [[nodiscard]] ClusterList clusters_of(const JobArray& array) const { return state_.queues().clusters(array.queue()); }

  // While a task is overdue, no plan outlasts its instant. The queue is then planned only as far as is needed to tell
  // which tasks start now, and when the next pass is due. That is usually a few tasks, however long the queue is.
  void run_while_overdue(Millis now) {
    is_void_ = true;
    drop_reservations(now);
    admit_newcomers(false);
    misses_.clear();
    auto unplanned = queue_.begin();
    bool waits_for_overdue = false;
    bool has_free_host = is_any_host_free();
    const auto plan_one = [&] {
      const Millis start = plan_next(*unplanned, &misses_);
      if (start == now) has_free_host = is_any_host_free();
      if (start == now + one_ms) waits_for_overdue = true;
      if (unplanned->is_planned()) ++unplanned;
    };
    // A task that could not start now can do so even less once those before it have their reservations.
    for (auto array = queue_.begin(); array != queue_.end() && has_free_host; ++array) {
      while (!array->is_planned() && array->could_start_now(availability_, clusters_of(*array), now)) plan_one();
    }
    while (has_free_host && !waits_for_overdue && unplanned != queue_.end()) plan_one();
    const bool has_freed_time = next_start_ <= now && start_due(now);
    if (!has_free_host) {
      wake_ = never;
    } else {
      wake_ = waits_for_overdue && !has_freed_time ? later_by(now, unchanged_for(now)) : next_start_;
    }
  }

  [[nodiscard]] bool is_any_host_free() const {
    return std::ranges::any_of(availability_, [](const Availability& cluster) { return cluster.free_now() > 0; });
  }

  void drop_reservations(Millis now) {
    for (auto array = queue_.begin(); has_reservations(array); ++array) array->drop_reservations();
    next_start_ = never;
    may_move_up_ = false;
    for (std::uint32_t cluster = 0; cluster < availability_.size(); ++cluster) {
      availability_[cluster].reset(now, state_.free_hosts().pool_of(cluster).empty);
    }
    for (const auto& [expected_end, task] : state_.placed()) {
      availability_[task.cluster].add(std::max(expected_end, now + one_ms), never, task.need.hosts);
    }
  }

  // The tasks with reservations are always the first of the queue.
  [[nodiscard]] bool has_reservations(Queue::const_iterator array) const {
    return array != queue_.end() && !array->starts().empty();
  }

  Millis plan_next(JobArray& array, Availability::Misses* misses) {
    const Millis start = array.plan_next(availability_, clusters_of(array), misses);
    next_start_ = std::min(next_start_, start);
    return start;
  }

  void move_up() {
    may_move_up_ = false;
    for (JobArray& array : queue_) {
      if (!array.move_up(availability_, clusters_of(array))) continue;
      may_move_up_ = true;
      next_start_ = std::min(next_start_, array.starts().front());
    }
  }

  void admit_newcomers(bool plans_them) {
    std::ranges::sort(newcomers_, {}, &QueuedTask::key);
    for (const QueuedTask& task : newcomers_) {
      JobArray alone(task);
      if (plans_them) plan_next(alone, nullptr);
      const auto next = make_way_for(task.key);
      // Among several clusters, equal tasks can overtake one another.
      if (next != queue_.begin() && clusters_of(alone).size() == 1 && std::prev(next)->can_take(alone)) {
        std::prev(next)->take(alone);
      } else {
        queue_.insert(next, std::move(alone));
      }
    }
    newcomers_.clear();
  }

  // Returns the first array behind `key`. A task that has failed keeps its place, which may be within an array.
  Queue::iterator make_way_for(QueueKey key) {
    auto next = queue_.end();
    while (next != queue_.begin() && key < std::prev(next)->keys().front()) --next;
    if (next == queue_.begin() || std::prev(next)->keys().back() < key) return next;
    return queue_.insert(next, std::prev(next)->split_behind(key));
  }

  // Returns true if a task got faster hosts than it was planned for, and so gave back the end of its reservation.
  bool start_due(Millis now) {
    due_.clear();
    next_start_ = never;
    for (auto array = queue_.begin(); has_reservations(array);) {
      for (; !array->starts().empty() && array->starts().front() <= now; array->remove_first()) {
        due_.push_back({array->queue(), array->keys().front(), array->cluster()});
      }
      if (!array->starts().empty()) next_start_ = std::min(next_start_, array->starts().front());
      array = array->keys().empty() ? queue_.erase(array) : std::next(array);
    }
    std::ranges::sort(due_);
    bool has_freed_time = false;
    for (const Due& due : due_) {
      const QueuedTask task = state_.describe(due.key.task);
      const std::span<const HostId> hosts = state_.free_hosts().choose(task.need, {&due.cluster, 1});
      invariant(!hosts.empty(), "the hosts of a reservation are free when it is due");
      const Millis expected_end = state_.place(task, hosts).first;
      const Millis reserved_end = later_by(now, task.estimate);
      if (expected_end >= reserved_end) continue;
      availability_[due.cluster].add(expected_end, reserved_end, task.need.hosts);
      has_freed_time = may_move_up_ = true;
    }
    return has_freed_time;
  }

  // A task that waits for an overdue one has its reservation put off by 1 ms, every ms. Some times of the plan then
  // slide with the present, and the others are fixed. The plan keeps its form, and so starts no task, until a sliding
  // time meets a fixed one, or has moved out of the way of a task that it kept from a fixed start.
  [[nodiscard]] Millis unchanged_for(Millis now) const {
    std::set<Millis> sliding{now, now + one_ms};
    std::vector<Millis> fixed;
    for (const auto& [expected_end, task] : state_.placed()) {
      if (expected_end > now) fixed.push_back(expected_end);
    }
    for (auto array = queue_.begin(); has_reservations(array); ++array) {
      for (const Millis start : array->starts()) {
        const Millis end = later_by(start, array->estimate());
        if (sliding.contains(start)) {
          sliding.insert(end);
        } else {
          fixed.push_back(end);
        }
      }
    }
    Millis least = never;
    for (const Millis time : fixed) {
      if (time < never) least = std::min(least, time - *std::prev(sliding.upper_bound(time)));
    }
    for (const auto& [gap, lacking] : misses_) {
      if (lacking < least && sliding.contains(gap.until) && !sliding.contains(gap.from)) least = lacking;
    }
    return std::max(least, one_ms);
  }

  BatchState& state_;
  std::vector<Availability> availability_;  // By cluster.
  Queue queue_;
  std::vector<QueuedTask> newcomers_;
  std::vector<Due> due_;
  Availability::Misses misses_;  // Of the latest plan that was made while a task was overdue.
  Millis next_start_ = never;
  Millis wake_ = never;
  bool is_void_ = true;  // All reservations must be made afresh.
  bool has_task_left_ = false;
  bool may_move_up_ = false;  // If false, each reservation is known to be the earliest there is.
};

}  // namespace

std::unique_ptr<Discipline> make_conservative(BatchState& state) { return std::make_unique<Conservative>(state); }

}  // namespace rackcast

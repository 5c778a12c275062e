#include <algorithm>
#include <set>

#include "base/error.hpp"
#include "schedule/batch/availability.hpp"
#include "schedule/batch/discipline.hpp"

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

  void on_queued(const QueuedTask& task) override {
    newcomers_.push_back({.key = task.key, .estimate = task.estimate, .hosts = task.need.hosts, .queue = task.queue});
  }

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
    if (std::exchange(is_void_, false) || is_overdue) {
      drop_reservations(now);
    } else {
      for (Availability& cluster : availability_) cluster.forget_before(now);
      if (has_task_left_ && may_move_up_) move_up();
    }
    has_task_left_ = false;
    reserve_newcomers();
    const bool has_freed_time = next_start_ <= now && start_due(now);
    wake_ =
        is_overdue && !has_freed_time && next_start_ == now + one_ms ? later_by(now, unchanged_for(now)) : next_start_;
  }

  [[nodiscard]] Millis next_wake() const override { return wake_; }

 private:
  struct Reservation {
    QueueKey key;
    Millis estimate;
    Millis start = never;  // It stays `never` while too few hosts are up.
    std::int32_t hosts = 0;
    std::uint32_t queue = 0;
    std::uint32_t cluster = 0;

    [[nodiscard]] Millis end() const { return later_by(start, estimate); }
  };

  void drop_reservations(Millis now) {
    for (Reservation& reservation : reservations_) reservation.start = never;
    newcomers_.insert(newcomers_.begin(), reservations_.begin(), reservations_.end());
    reservations_.clear();
    next_start_ = never;
    may_move_up_ = false;
    for (std::uint32_t cluster = 0; cluster < availability_.size(); ++cluster) {
      std::int64_t empty = 0;
      for (const FreeHosts::Block& block : state_.free_hosts().blocks_of(cluster)) empty += block.empty;
      availability_[cluster].reset(now, empty);
    }
    for (const auto& [expected_end, task] : state_.placed()) {
      availability_[task.cluster].add(std::max(expected_end, now + one_ms), never, task.need.hosts);
    }
  }

  // Exchanges the reservation for the earliest there is, in the first cluster that has it. False if it stays.
  bool improve(Reservation& reservation) {
    const Reservation held = reservation;
    for (const std::uint32_t cluster : state_.queues().clusters(held.queue)) {
      const Millis limit = cluster < reservation.cluster ? later_by(reservation.start, one_ms) : reservation.start;
      const Millis start = availability_[cluster].earliest(held.hosts, held.estimate, limit,
                                                           cluster == held.cluster ? held.start : never);
      if (start == never) continue;
      reservation.start = start;
      reservation.cluster = cluster;
    }
    if (reservation.start == held.start && reservation.cluster == held.cluster) return false;
    availability_[held.cluster].add(held.start, held.end(), held.hosts);
    availability_[reservation.cluster].add(reservation.start, reservation.end(), -held.hosts);
    next_start_ = std::min(next_start_, reservation.start);
    return true;
  }

  void move_up() {
    may_move_up_ = false;
    for (Reservation& reservation : reservations_) may_move_up_ = improve(reservation) || may_move_up_;
  }

  void reserve_newcomers() {
    if (!std::ranges::is_sorted(newcomers_, {}, &Reservation::key))
      std::ranges::sort(newcomers_, {}, &Reservation::key);
    for (Reservation& reservation : newcomers_) {
      improve(reservation);
      reservations_.insert(std::ranges::upper_bound(reservations_, reservation.key, {}, &Reservation::key),
                           reservation);
    }
    newcomers_.clear();
  }

  // Returns true if a task got faster hosts than it was planned for, and so gave back the end of its reservation.
  bool start_due(Millis now) {
    due_.clear();
    next_start_ = never;
    for (const Reservation& reservation : reservations_) {
      if (reservation.start <= now) {
        due_.push_back(reservation);
      } else {
        next_start_ = std::min(next_start_, reservation.start);
      }
    }
    std::erase_if(reservations_, [&](const Reservation& reservation) { return reservation.start <= now; });
    std::ranges::sort(due_, {}, [](const Reservation& due) { return std::pair(due.queue, due.key); });
    bool has_freed_time = false;
    for (const Reservation& reservation : due_) {
      const QueuedTask task = state_.describe(reservation.key.task);
      const std::span<const HostId> hosts = state_.free_hosts().choose(task.need, {&reservation.cluster, 1});
      invariant(!hosts.empty(), "the hosts of a reservation are free when it is due");
      const Millis expected_end = state_.place(task, hosts).first;
      if (expected_end >= reservation.end()) continue;
      availability_[reservation.cluster].add(expected_end, reservation.end(), reservation.hosts);
      has_freed_time = may_move_up_ = true;
    }
    return has_freed_time;
  }

  // A task that waits for an overdue one has its reservation put off by 1 ms, every ms. Some times of the plan
  // then slide with the present, and the others are fixed. The plan keeps its form, and so starts no task, until
  // a sliding time meets a fixed one or the end that a task would have if it started at a fixed one.
  [[nodiscard]] Millis unchanged_for(Millis now) const {
    std::set<Millis> sliding{now, now + one_ms};
    std::set<Millis> fixed;
    for (const auto& [expected_end, task] : state_.placed()) {
      if (expected_end > now) fixed.insert(expected_end);
    }
    for (const Reservation& reservation : reservations_) {
      if (reservation.start < never) (sliding.contains(reservation.start) ? sliding : fixed).insert(reservation.end());
    }
    Millis least = never;
    const auto meet = [&](Millis time) {
      if (time < never) least = std::min(least, time - *std::prev(sliding.upper_bound(time)));
    };
    for (const Millis time : fixed) meet(time);
    for (const Reservation& reservation : reservations_) {
      for (auto time = fixed.begin(); time != fixed.end() && *time < reservation.start; ++time) {
        meet(later_by(*time, reservation.estimate));
      }
    }
    return std::max(least, one_ms);
  }

  BatchState& state_;
  std::vector<Availability> availability_;  // By cluster.
  std::vector<Reservation> reservations_;   // In queue order.
  std::vector<Reservation> newcomers_;
  std::vector<Reservation> due_;
  Millis next_start_ = never;
  Millis wake_ = never;
  bool is_void_ = true;  // All reservations must be made afresh.
  bool has_task_left_ = false;
  bool may_move_up_ = false;  // If false, each reservation is known to be the earliest there is.
};

}  // namespace

std::unique_ptr<Discipline> make_conservative(BatchState& state) { return std::make_unique<Conservative>(state); }

}  // namespace rackcast

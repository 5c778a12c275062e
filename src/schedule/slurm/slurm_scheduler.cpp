// The clock of the policy `slurm`: when priorities are refreshed, and when the main pass and a backfill cycle run.

#include "schedule/slurm/slurm_scheduler.hpp"

#include <algorithm>
#include <optional>
#include <utility>

#include "schedule/slurm/backfill_cycle.hpp"
#include "schedule/slurm/main_pass.hpp"
#include "schedule/slurm/warm_start.hpp"

namespace rackcast {
namespace {

class SlurmScheduler final : public Policy {
 public:
  SlurmScheduler(const SlurmPolicy& policy, const ScheduleInput& input, const Fleet& fleet, Dispatcher& dispatcher)
      : state_(policy, input, fleet, dispatcher), main_pass_(state_), replay_end_(input.replay_end()) {
    const Millis time_zero = (*input.policy_references).own_time_zero;
    if (policy.backfill) {
      backfill_.emplace(*policy.backfill, state_, time_zero);
      cycles_ = {policy.backfill->interval, time_zero};
    }
    if (replay_end_ > Millis{0}) warm_start_.emplace(state_);
  }

  bool admits(const Task& task) override { return state_.is_possible(task); }

  void on_queued(TaskId id, Millis now) override {
    if (state_.task(id).submission < replay_end_ || !state_.shift(id, now)) make_ready(id, now);
  }

  void on_left(TaskId id, std::span<const HostId> /*hosts*/, Millis now) override {
    state_.release(id, now);
    has_news_ = true;
  }

  void on_host_changed(HostId host) override { state_.occupancy().update(host); }
  void on_outage(Millis /*now*/) override { has_news_ = true; }

  void prepare(Millis now) override {
    state_.refresh_until(now);
    if (PlannedStarts* planned = state_.planned_starts()) {
      while (const std::optional<TaskId> id = planned->release(now)) make_ready(*id, now);
    }
    if (!warm_start_ && !state_.is_queue_empty() && next_budget_change(now - one_ms) == now) has_news_ = true;
  }

  // The engine also has instants of its own, such as the end of a boot, at which this policy does nothing.
  void dispatch(Millis now) override {
    if (!has_news_ && now < wake_) return;
    const bool has_calendar_changed = state_.calendar().advance_to(now);
    const bool has_changed = std::exchange(has_news_, false) || has_calendar_changed || now == replay_end_;
    if (has_changed) {
      last_change_ = now;
      wants_cycle_ = true;
    }
    if (now < replay_end_) {
      warm_start_->run(now);
      wake_ = std::min({warm_start_->next_due(), state_.calendar().next_change(), replay_end_});
      return;
    }
    if (warm_start_) warm_start_->hand_over();
    warm_start_.reset();
    if (has_changed) state_.reject_powerless(now);
    run_passes(now);
    wake_ = next_instant_after(now);
  }

  Millis next_wake() override {
    return state_.planned_starts() != nullptr ? std::min(wake_, state_.planned_starts()->next_release()) : wake_;
  }

  [[nodiscard]] Millis time_limit_of(TaskId id, const Task& task, double speedup) const override {
    return state_.job(id).membership->time_limit_of(task, speedup);
  }
  [[nodiscard]] bool takes_whole_hosts(TaskId id) const override {
    return state_.job(id).request.suitable->are_taken_whole();
  }

 private:
  void make_ready(TaskId id, Millis now) {
    state_.note_ready(id, now);
    if (warm_start_) {
      warm_start_->add(id);
    } else {
      state_.enqueue(id);
    }
    has_news_ = true;
  }

  [[nodiscard]] Millis next_budget_change(Millis after) {
    return state_.power() != nullptr ? state_.power()->next_change(after) : never;
  }

  void run_passes(Millis now) {
    if (state_.priorities().refreshes().include(now)) wants_cycle_ = true;
    main_pass_.run(now);
    if (!backfill_ || !wants_cycle_ || !cycles_.include(now) || last_cycle_ == now) return;
    last_cycle_ = now;
    wants_cycle_ = backfill_->run(now);
  }

  // Refreshes and cycles that could start no job are left out. The next event then asks for a cycle in any case.
  [[nodiscard]] Millis next_instant_after(Millis now) {
    if (state_.is_queue_empty()) return never;
    const Millis change = std::min(state_.calendar().next_change(), next_budget_change(now));
    state_.find_open_hosts(open_);
    if (open_.empty()) return change;
    const Millis cycle = backfill_ && wants_cycle_ ? cycles_.after(now) : never;
    return std::min({change, cycle, has_come_to_rest(now) ? never : state_.priorities().refreshes().after(now)});
  }

  // Only a host that comes back can then start a job. Without this, an outage that never ends would go unnoticed
  // through thousands of years of refreshes.
  [[nodiscard]] bool has_come_to_rest(Millis now) {
    return state_.occupancy().placements().empty() && state_.calendar().unfinished().empty() &&
           now - last_change_ >= state_.priorities().time_to_settle();
  }

  SlurmState state_;
  MainPass main_pass_;
  std::optional<BackfillCycle> backfill_;
  std::optional<WarmStart> warm_start_;
  Millis replay_end_;
  Ticks cycles_{};

  bool has_news_ = false;     // A task or an outage has come or gone since the last pass, or a budget has changed.
  bool wants_cycle_ = false;  // Anything but a cycle that started nothing has happened since the last cycle began.
  Millis last_change_{0};
  Millis last_cycle_ = never;
  Millis wake_ = never;
  HostSet open_;
};

}  // namespace

std::unique_ptr<Policy> make_scheduler(const SlurmPolicy& policy, const ScheduleInput& input, const Fleet& fleet,
                                       Dispatcher& dispatcher) {
  return std::make_unique<SlurmScheduler>(policy, input, fleet, dispatcher);
}

}  // namespace rackcast

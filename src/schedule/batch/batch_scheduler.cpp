#include "schedule/batch/batch_scheduler.hpp"

#include <algorithm>

#include "schedule/batch/discipline.hpp"

namespace rackcast {
namespace {

class BatchScheduler final : public Policy {
 public:
  BatchScheduler(const BatchPolicy& policy, const ScheduleInput& input, const Fleet& fleet, Dispatcher& dispatcher,
                 const DisciplineMaker& own)
      : state_(input, fleet, dispatcher, policy) {
    if (own) {
      discipline_ = own(state_);
    } else if (policy.order == QueueOrder::recorded) {
      discipline_ = make_recorded_starts(state_);
    } else if (policy.backfill == Backfill::conservative) {
      rules_.emplace(input, policy.exclusive);
      discipline_ = make_conservative(state_);
    } else {
      discipline_ = make_first_come(state_, policy.backfill);
    }
  }

  bool admits(const Task& task) override {
    if (rules_) rules_->check(task);
    const Need need = need_of(task);
    state_.free_hosts().expect(need);
    return state_.free_hosts().fits_empty_topology(need, state_.queues().clusters(state_.queues().queue_of(task)));
  }

  void on_queued(TaskId id, Millis now) override {
    if (!state_.hold(id, now)) enqueue(id, now);
  }

  void on_left(TaskId id, std::span<const HostId> /*hosts*/, Millis now) override {
    const BatchState::Placed::node_type placement = state_.release(id);
    discipline_->on_left(placement.mapped(), placement.key(), now);
    wants_pass_ = true;
  }

  void on_host_changed(HostId host) override { state_.free_hosts().update(host); }

  void on_outage(Millis /*now*/) override {
    discipline_->on_outage();
    wants_pass_ = true;
  }

  void prepare(Millis now) override {
    if (state_.held() == nullptr) return;
    while (const std::optional<TaskId> id = state_.held()->release(now)) enqueue(*id, now);
  }

  void dispatch(Millis now) override {
    if (std::exchange(wants_pass_, false) || discipline_->next_wake() <= now) discipline_->run(now);
  }

  Millis next_wake() override {
    return std::min(discipline_->next_wake(), state_.held() != nullptr ? state_.held()->next_release() : never);
  }
  [[nodiscard]] bool takes_whole_hosts(TaskId /*id*/) const override { return state_.is_exclusive(); }

 private:
  void enqueue(TaskId id, Millis now) {
    discipline_->on_queued(state_.enqueue(id, now));
    wants_pass_ = true;
  }

  BatchState state_;
  std::optional<ConservativeRules> rules_;
  std::unique_ptr<Discipline> discipline_;
  bool wants_pass_ = false;
};

}  // namespace

std::unique_ptr<Policy> make_scheduler(const BatchPolicy& policy, const ScheduleInput& input, const Fleet& fleet,
                                       Dispatcher& dispatcher, const DisciplineMaker& own) {
  return std::make_unique<BatchScheduler>(policy, input, fleet, dispatcher, own);
}

}  // namespace rackcast

#include <vector>

#include "base/event_queue.hpp"
#include "engine/progress_model.hpp"

namespace rackcast {
namespace {

class NoDelayProgress final : public ProgressModel {
 public:
  explicit NoDelayProgress(Schedule& schedule) : schedule_(schedule) {}

  void start(AttemptId id, Millis now) override {
    Attempt& attempt = schedule_.attempts[index_of(id)];
    if (index_of(attempt.task) < saved_.size() && saved_[index_of(attempt.task)].attempt != no_attempt) {
      const auto [earlier, position] = saved_[index_of(attempt.task)];
      if (schedule_.carry_on(id, earlier, in_ms(position))) attempt.from = position;
    }
    ends_.add(later_by(now, steady_run_time(schedule_.checkpoints, work_of(attempt))), id);
  }

  void stop(AttemptId id, Millis now) override {
    Attempt& attempt = schedule_.attempts[index_of(id)];
    const Millis elapsed = now - attempt.started;
    if (attempt.outcome == Outcome::completed) {
      attempt.checkpoint_ms = (elapsed - work_of(attempt)).count();
      return;
    }
    const SteadyProgress progress = steady_progress(schedule_.checkpoints, elapsed);
    attempt.checkpoint_ms = (elapsed - progress.work).count();
    const Millis kept = attempt.outcome == Outcome::failed ? progress.saved_work : progress.work;
    attempt.lost_ms = (progress.work - kept).count();
    saved_.resize(schedule_.records.size());
    saved_[index_of(attempt.task)] = {id, attempt.from + kept};
    ends_.note_void(StillRuns{schedule_});
  }

  Millis next_wake() override { return ends_.next(StillRuns{schedule_}); }

  void collect_completed(Millis now, std::vector<AttemptId>& completed) override {
    while (const std::optional<AttemptId> id = ends_.take_due(now, StillRuns{schedule_})) completed.push_back(*id);
  }

  void settle(Millis /*now*/) override {}

 private:
  struct Saved {
    AttemptId attempt = no_attempt;
    Millis position{0};
  };

  [[nodiscard]] Millis work_of(const Attempt& attempt) const { return schedule_.length_of(attempt) - attempt.from; }

  Schedule& schedule_;
  EventQueue<AttemptId> ends_;
  std::vector<Saved> saved_;  // By task. It is empty until the first attempt is interrupted.
};

}  // namespace

std::unique_ptr<ProgressModel> make_no_delay_progress(Schedule& schedule) {
  return std::make_unique<NoDelayProgress>(schedule);
}

}  // namespace rackcast

#include <vector>

#include "base/event_queue.hpp"
#include "schedule/batch/backlog.hpp"
#include "schedule/batch/discipline.hpp"

// Starts each task when its log says that it started, or as soon after that as hosts have room. The tasks that are due
// go by that time, across all queues, and a task that does not fit blocks no other.

namespace rackcast {
namespace {

class RecordedStarts final : public Discipline {
 public:
  explicit RecordedStarts(BatchState& state) : state_(state), due_(state.queues().size()) {}

  void on_queued(const QueuedTask& task) override { coming_.add(state_.due_time(task.key.task), task.key.task); }

  void run(Millis now) override {
    while (const std::optional<TaskId> id = coming_.take_due(now)) {
      const QueuedTask task = state_.describe(*id);
      due_[task.queue].add(task);
    }
    next_due_ = coming_.next();
    for (std::optional<QueueKey> key = before_all_keys; (key = first_that_fits(*key));) {
      const QueuedTask task = state_.describe(key->task);
      due_[task.queue].remove(task);
      state_.place(task, state_.free_hosts().choose(task.need, state_.queues().clusters(task.queue)));
    }
  }

  [[nodiscard]] Millis next_wake() const override { return next_due_; }

 private:
  [[nodiscard]] std::optional<QueueKey> first_that_fits(QueueKey after) const {
    std::optional<QueueKey> first;
    for (std::size_t queue = 0; queue < due_.size(); ++queue) {
      const auto key = due_[queue].first_that_fits(after, state_.free_hosts(), state_.queues().clusters(queue));
      if (key && (!first || *key < *first)) first = key;
    }
    return first;
  }

  BatchState& state_;
  EventQueue<TaskId> coming_;  // The queued tasks that are not due yet.
  std::vector<Backlog> due_;   // By queue.
  Millis next_due_ = never;
};

}  // namespace

std::unique_ptr<Discipline> make_recorded_starts(BatchState& state) { return std::make_unique<RecordedStarts>(state); }

}  // namespace rackcast

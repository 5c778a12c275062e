#pragma once

#include <map>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <unordered_map>
#include <vector>

#include "schedule/batch/discipline.hpp"

namespace rackcast {

// The base of a discipline that a user writes. It shows the queue and carries out the user's choices. It throws
// InputError for a choice that makes no sense, and for a policy under which the run could not end.
class OpenQueue : public Discipline {
 public:
  // The state and the input must outlive it. `name` is the policy's, for messages.
  OpenQueue(BatchState& state, const ScheduleInput& input, Millis time_zero, std::string name);

  void on_queued(const QueuedTask& task) final;
  void on_left(const PlacedTask& task, Millis expected_end, Millis now) final;
  void on_outage() final { has_news_ = true; }
  void run(Millis now) final;
  [[nodiscard]] Millis next_wake() const final { return std::min(wake_, next_check_); }

  [[nodiscard]] BatchState& state() const { return state_; }
  [[nodiscard]] std::vector<TaskId> queued() const;
  // The placed tasks in the order of their starts, including those whose hosts still boot.
  [[nodiscard]] std::vector<TaskId> running() const;

  // Places a task on the hosts, or on the first that fit. Null if it does not fit.
  const PlacedTask* start(TaskId id, std::optional<std::span<const HostId>> hosts);
  // The task must be one of `running()`.
  [[nodiscard]] Millis start_of(TaskId id) const { return starts_.at(id).first; }

 protected:
  struct Decision {
    bool is_last = false;        // The policy cannot be asked again.
    std::optional<Millis> wake;  // Replaces any wake asked for earlier.
  };

  virtual Decision decide(Millis now) = 0;
  [[noreturn]] void refuse(std::string_view complaint) const;

 private:
  using StartOrder = std::pair<Millis, std::uint64_t>;

  void ask(Millis now);
  void check_hosts(const QueuedTask& task, std::span<const HostId> hosts) const;
  [[nodiscard]] bool fits_on(const QueuedTask& task, std::span<const HostId> hosts) const;
  void refuse_standstill();
  [[nodiscard]] std::size_t held_tasks() const { return state_.held() != nullptr ? state_.held()->size() : 0; }
  [[nodiscard]] std::int32_t id_in_trace(TaskId id) const { return tasks_[index_of(id)].id; }

  BatchState& state_;
  std::span<const Task> tasks_;
  Millis time_zero_;
  std::string name_;
  std::set<QueueKey> queue_;
  std::map<StartOrder, TaskId> running_;
  std::unordered_map<TaskId, StartOrder> starts_;
  std::uint64_t placements_ = 0;
  Millis now_{0};
  Millis wake_ = never;
  Millis next_check_ = never;  // When to check for a standstill. The policy is not asked then.
  bool has_news_ = false;
};

}  // namespace rackcast

#pragma once

#include <boost/unordered/unordered_flat_map.hpp>
#include <cstdint>
#include <deque>
#include <map>
#include <optional>
#include <string_view>
#include <tuple>
#include <vector>

#include "base/event_queue.hpp"
#include "schedule/policy.hpp"
#include "schedule/power/planned_starts.hpp"
#include "schedule/slurm/host_choice.hpp"
#include "schedule/slurm/job_power.hpp"
#include "schedule/slurm/lane_queue.hpp"
#include "schedule/slurm/occupancy.hpp"
#include "schedule/slurm/priorities.hpp"

namespace rackcast {

// What the main pass, the backfill cycle and the warm start all know: the jobs, the queue, the hosts and the limits.
class SlurmState {
 public:
  // All four must outlive it.
  SlurmState(const SlurmPolicy& policy, const ScheduleInput& input, const Fleet& fleet, Dispatcher& dispatcher);

  // False if the task has too few hosts, or is above a limit by itself.
  [[nodiscard]] bool is_possible(const Task& task);
  // Returns true if the job is ready for the first time, and now waits for a planned start.
  bool shift(TaskId id, Millis now);
  // A job that fails keeps the time at which it first became ready.
  void note_ready(TaskId id, Millis now);
  [[nodiscard]] const SiteJob& job(TaskId id) const { return jobs_[index_of(id)]; }
  [[nodiscard]] const Task& task(TaskId id) const { return tasks_.tasks[index_of(id)]; }

  // Either all jobs of a lane of the queue are held, or none. They also have the same user and the same pool.
  void enqueue(TaskId id);
  [[nodiscard]] LaneQueue& queue() { return queue_; }
  [[nodiscard]] bool is_queue_empty() const { return waiting_for_.empty(); }
  [[nodiscard]] bool is_held(TaskId id, Millis now) const;
  // Sets `hosts` to those that some queued job could use, that are not out, and that may have room.
  void find_open_hosts(HostSet& hosts);

  // Starts a job on the best of these hosts, of which there are enough. The second is for the job that a walk of the
  // queue has reached.
  void start(TaskId id, const HostSet& hosts);
  void start_from_queue(TaskId id, const HostSet& hosts);
  void release(TaskId id, Millis now);
  void refresh_until(Millis now);
  // Terminates the queued jobs that have missed their last chance of power.
  void reject_powerless(Millis now);

  [[nodiscard]] const SiteLayout& layout() const { return layout_; }
  [[nodiscard]] const Priorities& priorities() const { return priorities_; }
  [[nodiscard]] HostCalendar& calendar() { return calendar_; }
  [[nodiscard]] Occupancy& occupancy() { return occupancy_; }
  [[nodiscard]] HostChoice& choice() { return choice_; }
  // These two are null unless the policy plans for a budget, or shifts starts.
  [[nodiscard]] JobPower* power() { return power_ ? &*power_ : nullptr; }
  [[nodiscard]] PlannedStarts* planned_starts() { return planned_starts_ ? &*planned_starts_ : nullptr; }
  [[nodiscard]] std::size_t host_count() const { return fleet_.size(); }
  [[nodiscard]] std::size_t user_count() const { return tasks_.users.size() + 1; }

 private:
  // The labels of the account, the user and the QOS, and the position of the partition.
  using MembershipKey = std::tuple<std::int32_t, std::int32_t, std::int32_t, std::size_t>;

  [[nodiscard]] const QosRules& qos_named(std::string_view name) const;
  [[nodiscard]] const Membership& membership_of(const Task& task);
  [[nodiscard]] SiteJob job_of(const Task& task);
  [[nodiscard]] QueuePlace place_of(TaskId id);
  void take_from_queue(TaskId id);

  const SlurmPolicy& policy_;
  const TaskSet& tasks_;
  const Fleet& fleet_;
  Dispatcher& dispatcher_;
  bool has_speedup_;
  HostCalendar calendar_;
  SiteLayout layout_;
  HostChoice choice_;
  Occupancy occupancy_;
  AssociationTree associations_;
  LimitCounters counters_;
  Priorities priorities_;
  std::optional<JobPower> power_;
  std::optional<PlannedStarts> planned_starts_;
  EventQueue<TaskId> missed_chances_;  // When each queued job that has a last chance will have missed it.

  std::deque<Membership> memberships_;
  boost::unordered_flat_map<MembershipKey, const Membership*> membership_by_key_;
  std::vector<SiteJob> jobs_;  // By task.
  std::vector<std::int32_t> running_in_array_;

  LaneQueue queue_;
  std::map<const SuitableHosts*, std::size_t> waiting_for_;  // How many queued jobs could use each set of hosts.
  HostSet wanted_;                                           // All hosts of those sets.
  bool is_wanted_stale_ = false;
};

}  // namespace rackcast

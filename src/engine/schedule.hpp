#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <memory>
#include <span>
#include <utility>
#include <vector>

#include "engine/task_source.hpp"
#include "hosts/playback.hpp"
#include "hosts/runner.hpp"
#include "hosts/time_scale.hpp"
#include "model/prefetch.hpp"
#include "model/task_gpus.hpp"

namespace rackcast {

inline constexpr std::uint32_t no_recording = UINT32_MAX;

// One stay of a task on its hosts.
struct Attempt {
  TaskId task{};
  AttemptId next = no_attempt;  // The next attempt of the same task.
  Millis placed{0};
  Millis started = never;  // Later than `placed` if a host had to boot; `never` if it failed before.
  Millis ended = never;
  Millis from{0};                  // The position at which it started, in whole ms of its own time.
  std::int64_t lost_ms = 0;        // The progress that its failure cost.
  std::int64_t checkpoint_ms = 0;  // What it added to the task's checkpoint delay in the end.
  std::size_t first_host = 0;      // An index into `Schedule::attempt_hosts`.
  std::uint32_t recording = no_recording;
  Outcome outcome = Outcome::cut_off;
  bool takes_whole_hosts = false;
};

struct TaskRecord {
  Millis ready = never;  // When it was submitted and its parents had completed.
  Millis finished = never;
  AttemptId first_attempt = no_attempt;
  AttemptId last_attempt = no_attempt;
  std::int32_t failures = 0;
  bool has_completed = false;
  bool is_unplaceable = false;
  bool lacks_power = false;  // It is unplaceable because no budget would ever leave it enough.
};

enum class HostMode : std::uint8_t { on, booting, off, down };

struct HostChange {
  Millis time;
  HostId host;
  HostMode mode;
};

struct ServiceCounts {
  std::int32_t hosts_down = 0;  // Hosts that are in an outage, off or booting.
  std::int32_t tasks_total = 0;
  std::int32_t tasks_pending = 0;
  std::int32_t tasks_active = 0;
  std::int32_t tasks_completed = 0;
  std::int32_t tasks_terminated = 0;
  bool operator==(const ServiceCounts&) const = default;
};

struct ServiceChange {
  Millis time;
  ServiceCounts counts;  // The counts after all that happens at that time.
};

// All that a run decides. Demand, power and energy follow from it, for each host alone.
struct Schedule {
  std::shared_ptr<const TaskSet> trace;
  std::deque<Task> added_tasks;  // Added by a TaskSource. Their ids follow those of the trace.
  Checkpoints checkpoints;
  Millis end{0};
  bool starts_as_recorded = false;  // Its policy tried to start each task when the log says.
  GpuUnit gpu_unit = GpuUnit::device;
  bool has_site_limits = false;  // Its policy also refuses tasks for their partition, their features or a limit.
  Millis replay_end{0};          // Tasks submitted before this time only warm the policy up.

  std::vector<TaskRecord> records;
  std::vector<Millis> holds;  // From ready to planned start, by task. It ends with the last task that was held.
  std::vector<Demand> checkpoint_demands;  // For each task that has started; empty without checkpoints.
  std::vector<Attempt> attempts;           // In order of placement.
  std::vector<HostId> attempt_hosts;
  std::vector<TimeScale> time_scales;          // One for each attempt; empty if no host has a speedup.
  std::vector<Recording> recordings;           // One for each attempt that was slowed.
  std::vector<HostChange> host_changes;        // In time order.
  std::vector<ServiceChange> service_changes;  // In time order.
  std::int64_t host_boots = 0;
  // Under Perfect scaling, where each running attempt stood in its own time at either end of the yearly window.
  std::map<std::pair<Millis, AttemptId>, double> noted_positions;

  [[nodiscard]] const Task& task(TaskId id) const {
    const std::size_t traced = trace->tasks.size();
    return index_of(id) < traced ? trace->tasks[index_of(id)] : added_tasks[index_of(id) - traced];
  }
  // Whether the task counts in figures of waits, delays and slowdown.
  [[nodiscard]] bool is_measured(const Task& task) const { return task.submission >= replay_end; }
  [[nodiscard]] const TaskRecord& record(TaskId id) const { return records[index_of(id)]; }
  [[nodiscard]] Millis hold_of(TaskId id) const {
    return index_of(id) < holds.size() ? holds[index_of(id)] : Millis{0};
  }
  [[nodiscard]] const Attempt& attempt(AttemptId id) const { return attempts[index_of(id)]; }
  [[nodiscard]] std::span<const HostId> hosts_of(const Attempt& attempt) const {
    return {&attempt_hosts[attempt.first_host], static_cast<std::size_t>(task(attempt.task).node_count)};
  }

  // For a walk in task order, which jumps between three large arrays and is too slow for the processor to fetch ahead
  // by itself. Attempts are mostly in task order too. Without this the benchmark tasks-100k takes 2% longer.
  void prefetch_after(TaskId id) const {
    const std::size_t ahead = index_of(id) + tasks_fetched_ahead;
    if (ahead >= trace->tasks.size()) return;
    prefetch_task(trace->tasks[ahead]);
    __builtin_prefetch(&records[ahead]);
    if (ahead < attempts.size()) __builtin_prefetch(&attempts[ahead].outcome);
  }

  // From here on, an attempt must be an element of `attempts`, and no copy.
  [[nodiscard]] TimeScale scale_of(const Attempt& attempt) const {
    return time_scales.empty() ? TimeScale{} : time_scales.at(static_cast<std::size_t>(&attempt - attempts.data()));
  }
  // Where the attempt's profile ends, in its own time.
  [[nodiscard]] Millis length_of(const Attempt& attempt) const {
    const Profile& profile = task(attempt.task).profile;
    return time_scales.empty() ? profile.length() : scale_of(attempt).length_of(profile);
  }
  // How long the work of a task that has run takes with nothing in its way, each part at the speedup that it had.
  [[nodiscard]] Millis undisturbed_length_of(TaskId id) const {
    if (time_scales.empty()) return task(id).profile.length();
    const Attempt& last = attempt(record(id).last_attempt);
    return scale_of(last).before_origin + length_of(last);
  }
  // The position in the trace that an attempt which has started has reached at `time`, or at its end if that is
  // earlier. Between the start and the end of an attempt that was slowed, it is interpolated.
  [[nodiscard]] double trace_ms_at(const Attempt& attempt, Millis time) const;
  // Lets an attempt go on from `position_ms` in the own time of an earlier one. Returns true if it keeps that time, and
  // false if it has another speedup, and so begins a time of its own at that position.
  bool carry_on(AttemptId id, AttemptId earlier, double position_ms);

  // The counts after all that happens before `time`.
  [[nodiscard]] ServiceCounts counts_before(Millis time) const;
  // What an attempt demands of one of its hosts. If a speedup changes that, the plan borrows from `copy`.
  [[nodiscard]] Playback::Plan plan_of(const Attempt& attempt, const Hardware& host,
                                       std::shared_ptr<OwnedProfile>& copy) const;
  // What an attempt that runs at `time` has added to the checkpoint delay before then.
  [[nodiscard]] std::int64_t checkpoint_ms_before(const Attempt& attempt, Millis time) const;

  // Whether the task was terminated as this attempt ended: at its time limit, or by its last allowed failure.
  // A task that failed, went back to the queue and was rejected there was not terminated on any host.
  [[nodiscard]] bool terminates_task(const Attempt& attempt) const {
    if (attempt.outcome != Outcome::failed) return attempt.outcome == Outcome::timed_out;
    return attempt.next == no_attempt && !record(attempt.task).is_unplaceable;
  }

  struct Starts {
    Millis first = never;
    Millis last = never;
    std::int32_t count = 0;
  };
  [[nodiscard]] Starts starts_of(TaskId id) const;
  // `never` if the task never started.
  [[nodiscard]] Millis first_start_of(TaskId id) const {
    AttemptId next = record(id).first_attempt;
    while (next != no_attempt && attempt(next).started == never) next = attempt(next).next;
    return next == no_attempt ? never : attempt(next).started;
  }
};

// The test for an EventQueue of attempts: an entry is void once its attempt has ended.
struct StillRuns {
  const Schedule& schedule;
  bool operator()(Millis /*due*/, AttemptId id) const { return schedule.attempt(id).ended == never; }
};

}  // namespace rackcast

#pragma once

#include <algorithm>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "replay/attempts_by_host.hpp"
#include "replay/attribution.hpp"
#include "replay/meters.hpp"
#include "replay/power_changes.hpp"
#include "replay/rows.hpp"

// Once the schedule is known, a host needs nothing from any other host, so each is replayed alone. Two kinds of event
// move it on. Its *occupancy* changes when a task is placed, starts or leaves, or the host changes its mode; the
// schedule lists those times. Its demand changes when a running task reaches its next fragment or checkpoint. After
// either, the replay shares the devices among the running tasks, sets its meters, and books the change of power in
// `PowerChanges`. While one task runs alone there is nothing to share, and its fragments are played in a tight loop.
//
// For example, a host of 2,000 MHz draws 100 W when idle and 200 W at full load, on a linear curve. Task A asks for
// 1,000 MHz from 0 s to 20 s, and task B for 1,500 MHz from 10 s to 30 s. The host draws 150 W, then 200 W while each
// task gets 1,000 MHz, then 175 W, and from 30 s on 100 W. It books +50 W, +50 W, −25 W and −75 W at those four times.

namespace rackcast {

[[nodiscard]] std::int64_t idle_power_nw(const HostGroup& group);

// Works out the load and the power of one host, in time order.
class HostReplay {
 public:
  struct Setting {
    const Schedule& schedule;
    const AttemptsByHost& attempts_by_host;
    const Topology& topology;
    Millis time_zero;
    bool follows_tasks = false;  // Each task's supply is worked out only for the task table.
    bool totals_work = false;    // Whether `add_work` will be called.
  };

  // The host begins idle, and at `from` takes up all that happened before that time. If `ended` is given, the host's
  // energy is divided among its tasks, and each visit is added to that list as it ends.
  HostReplay(const Setting& setting, HostId host, const HostGroup& group, Millis from = Millis{0},
             EndedVisits* ended = nullptr);

  [[nodiscard]] HostId id() const { return host_; }
  [[nodiscard]] bool rests_before(Millis time) const {
    return tasks_on_host_.empty() && next_occupancy_change_ >= time;
  }

  [[nodiscard]] Millis next_change() const { return std::min(next_occupancy_change_, next_demand_change_); }

  // Plays all that happens before `until`.
  void advance(Millis until, PowerChanges& power_changes) {
    if (next_change() < until) play(until, power_changes);
  }

  // Each of these readings must follow an `advance` to its time.
  void fill_row(const Sample& sample, HostRow& row, GpuRow* gpus);
  void report_tasks(Millis now, std::vector<TaskUsage>& usages);
  void weigh_footprint(Millis now) { attribution_.weigh(now, energy_until(now)); }
  [[nodiscard]] double cpu_used_mhz_ms(Millis now) const { return cpu_.used_until(now); }
  void add_work(Millis now, WorkTotals& totals) const;
  [[nodiscard]] double cpu_usage_mhz() const { return cpu_.usage_mhz(); }
  [[nodiscard]] double gpus_power_w() const { return gpus_power_w_; }
  [[nodiscard]] std::int64_t power_nw() const { return power_nw_; }
  // Whether the host is neither off nor booting, so that its power models hold.
  [[nodiscard]] bool is_powered() const { return mode_ == HostMode::on || mode_ == HostMode::down; }

 private:
  // A task on this host that has started.
  struct RunningTask {
    RunningTask(const Schedule& schedule, const Attempt& attempt, const Hardware& host, std::size_t of_visit,
                Millis now)
        : playback(schedule.plan_of(attempt, host, own_profile), now),
          visit(of_visit),
          task(attempt.task),
          reported_until(now) {}

    std::shared_ptr<OwnedProfile> own_profile;  // What the playback borrows if a speedup changes the task's profile.
    Playback playback;
    std::size_t visit;
    TaskId task;
    Millis reported_until;
    Meter gpu;
  };

  struct Gpu {
    Meter meter;
    double power_w = 0;
  };

  void play(Millis until, PowerChanges& power_changes);
  void play_alone(Millis until, PowerChanges& power_changes);
  void change_occupancy(Millis now);
  void prefetch_coming_visits() const;
  void change_mode(const HostChange& change);
  void start(TaskOnHost& on_host, Millis now);
  void leave(const TaskOnHost& on_host, Millis now);
  [[nodiscard]] Millis advance_tasks(Millis now);
  void set_rates(Millis now, PowerChanges& power_changes);
  [[nodiscard]] Millis set_gpu_rates(Millis now);
  void book(std::int64_t power_nw, Picojoules energy_offset, PowerChanges& power_changes);
  void book_cpu_powers(std::span<double> powers_w, const Fragment* fragments, Millis origin,
                       PowerChanges& power_changes);
  void report(std::size_t slot, Millis now, bool still_runs, std::vector<TaskUsage>& usages);
  [[nodiscard]] Picojoules energy_until(Millis now) const { return (Int128{power_nw_} * now.count()) - energy_offset_; }

  const Setting* setting_;
  const HostGroup* group_;
  HostId host_;
  std::span<const AttemptId> visits_;
  std::size_t visits_begun_ = 0;
  std::span<const HostChange> coming_changes_;
  Millis next_occupancy_change_;
  Millis next_demand_change_ = never;

  std::vector<TaskOnHost> tasks_on_host_;  // This list and the next are in start order.
  std::vector<RunningTask> running_;
  // These three have an entry for each running task. They are columns, since every change scans them.
  std::vector<Millis> next_changes_;
  std::vector<double> cpu_demands_mhz_;
  Meters running_cpu_;
  std::vector<TaskUsage> departed_;
  std::vector<double> gpu_demands_mhz_;
  std::vector<double> gpu_requests_mhz_;  // Filled only under a power cap.
  std::vector<double> supplies_mhz_;

  Meter cpu_;
  std::vector<Gpu> gpus_;
  double gpus_power_w_ = 0;
  double homeless_gpu_mhz_ms_ = 0;  // The GPU work of the tasks that have started here, if the host has no GPU.
  std::int64_t power_nw_;
  Picojoules energy_offset_ = 0;  // The sum of change × time over the host's changes of power.
  Attribution attribution_;

  HostMode mode_ = HostMode::on;
  Millis mode_since_{0};
  Millis downtime_{0};  // The downtime before `mode_since_`.
  Millis booted_{0};
  Picojoules energy_at_sample_ = 0;
  Millis downtime_at_sample_{0};
  HostLosses losses_since_sample_;
};

}  // namespace rackcast

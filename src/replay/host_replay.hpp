#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "base/earliest.hpp"
#include "replay/attempts_by_host.hpp"
#include "replay/attribution.hpp"
#include "replay/meters.hpp"
#include "replay/power_changes.hpp"
#include "replay/rows.hpp"

namespace rackcast {

[[nodiscard]] std::int64_t idle_power_nw(const HostGroup& group);

// Plays the fragments of one host, which needs nothing from any other.
class HostReplay {
 public:
  struct Setting {
    const Schedule& schedule;
    const AttemptsByHost& rosters;
    const Topology& topology;
    Millis time_zero;
    Shares& visit_shares;
    bool follows_tasks = false;  // Each task's supply is worked out only for the task table.
    bool totals_work = false;    // Whether `add_work` will be asked.
  };

  // It begins as an idle host, and takes up all that happened before `from` at that time.
  HostReplay(const Setting& setting, HostId host, const HostGroup& group, Millis from = Millis{0});

  [[nodiscard]] HostId id() const { return host_; }
  [[nodiscard]] bool rests_before(Millis time) const { return guests_.empty() && next_roster_change_ >= time; }

  [[nodiscard]] Millis next_change() const { return earliest(next_roster_change_, next_demand_change_); }

  // Plays all that happens before `until`.
  void advance(Millis until, PowerChanges& ledger) {
    if (next_change() < until) play(until, ledger);
  }

  // These follow an `advance` to their time.
  void fill_row(const Sample& sample, HostRow& row, GpuRow* gpus);
  void report_tasks(Millis now, std::vector<TaskUsage>& usages);
  void weigh_footprint(Millis now) { attribution_.weigh(now, energy_until(now)); }
  [[nodiscard]] double cpu_used_mhz_ms(Millis now) const { return cpu_.used_until(now); }
  void add_work(Millis now, WorkTotals& totals) const;
  [[nodiscard]] double cpu_usage_mhz() const { return cpu_.usage_mhz(); }
  [[nodiscard]] double gpus_power_w() const { return gpus_power_w_; }
  [[nodiscard]] std::int64_t power_nw() const { return power_nw_; }
  // Neither off nor booting, so that its power models hold.
  [[nodiscard]] bool is_powered() const { return mode_ == HostMode::on || mode_ == HostMode::down; }

 private:
  // A guest that has started.
  struct User {
    User(const Playback::Plan& plan, std::size_t of_visit, TaskId of_task, Millis now)
        : playback(plan, now), visit(of_visit), task(of_task), reported_until(now) {}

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

  void play(Millis until, PowerChanges& ledger);
  void play_alone(Millis until, PowerChanges& ledger);
  void prefetch_visits() const;
  void change_roster(Millis now);
  void change_mode(const HostChange& change);
  void start(TaskOnHost& guest, Millis now);
  void leave(const TaskOnHost& guest, Millis now);
  [[nodiscard]] Millis advance_users(Millis now);
  void set_rates(Millis now, PowerChanges& ledger);
  [[nodiscard]] Millis set_gpu_rates(Millis now);
  void book(std::int64_t power_nw, Picojoules moment, PowerChanges& ledger);
  void book_cpu_powers(std::span<const double> powers_w, const Fragment* fragments, Millis origin,
                       PowerChanges& ledger);
  void report(std::size_t user, Millis now, bool still_runs, std::vector<TaskUsage>& usages);
  [[nodiscard]] Picojoules energy_until(Millis now) const { return (Int128{power_nw_} * now.count()) - moment_; }

  const Setting* setting_;
  const HostGroup* group_;
  HostId host_;
  std::span<const AttemptId> visits_;
  std::size_t visits_begun_ = 0;
  std::span<const HostChange> coming_changes_;
  Millis next_roster_change_;
  Millis next_demand_change_ = never;

  std::vector<TaskOnHost> guests_;  // Both in start order.
  std::vector<User> users_;
  std::vector<Millis> next_changes_;  // Of each user, and apart from it, since they are scanned at every change.
  std::vector<double> cpu_demands_mhz_;
  Meters users_cpu_;
  std::vector<TaskUsage> departed_;
  std::vector<double> gpu_demands_mhz_;
  std::vector<double> supplies_mhz_;

  Meter cpu_;
  std::vector<Gpu> gpus_;
  double gpus_power_w_ = 0;
  double homeless_gpu_mhz_ms_ = 0;  // The GPU work of the tasks that have started here, if the host has no GPU.
  std::int64_t power_nw_;
  Picojoules moment_ = 0;  // The sum of change × time over its changes of power.
  Attribution attribution_;

  HostMode mode_ = HostMode::on;
  Millis mode_since_{0};
  Millis downtime_{0};  // Before `mode_since_`.
  Millis booted_{0};
  Picojoules energy_at_sample_ = 0;
  Millis downtime_at_sample_{0};
  HostLosses losses_since_sample_;
};

}  // namespace rackcast

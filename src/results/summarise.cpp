#include "results/summarise.hpp"

#include <algorithm>

#include "grid/coverage.hpp"
#include "model/prefetch.hpp"

namespace rackcast {
namespace {

// Some times, whose figures are unknown if there are none.
class Spread {
 public:
  void reserve(std::size_t count) { times_.reserve(count); }
  void add(Millis time) {
    times_.push_back(time);
    sum_ms_ += time.count();
  }

  [[nodiscard]] std::size_t count() const { return times_.size(); }

  [[nodiscard]] std::optional<double> mean_s() const {
    if (times_.empty()) return std::nullopt;
    return to_double(sum_ms_) / (1000 * static_cast<double>(times_.size()));
  }

  // By nearest rank. Calls must come in rising order, so that each looks only at the rest.
  [[nodiscard]] std::optional<double> percentile_s(std::size_t percent) {
    if (times_.empty()) return std::nullopt;
    const auto rank = static_cast<std::ptrdiff_t>(((times_.size() * percent) + 99) / 100) - 1;
    std::nth_element(times_.begin() + std::exchange(last_rank_, rank), times_.begin() + rank, times_.end());
    return in_seconds(times_[static_cast<std::size_t>(rank)]);
  }

 private:
  std::vector<Millis> times_;
  Int128 sum_ms_ = 0;
  std::ptrdiff_t last_rank_ = 0;
};

bool was_slowed_to_its_limit(const Schedule& schedule, const Task& task, const TaskRecord& record) {
  if (record.last_attempt == no_attempt) return false;
  const Attempt& last = schedule.attempt(record.last_attempt);
  return last.outcome == Outcome::timed_out &&
         steady_run_time(schedule.checkpoints, task.profile.length() - last.from) <= last.ended - last.started;
}

void summarise_tasks(RunSummary& summary, const Schedule& schedule) {
  constexpr Millis least_run_time = 10 * one_second;
  Spread waits;
  Spread delays;
  Spread recorded_waits;
  waits.reserve(schedule.records.size());
  delays.reserve(schedule.records.size());
  double slowdowns = 0;
  summary.tasks_late = summary.task_failures = 0;
  for (std::size_t index = 0; index < schedule.records.size(); ++index) {
    prefetch_tasks_after(schedule.trace->tasks, index);
    const Task& task = schedule.task(id_at<TaskId>(index));
    const TaskRecord& record = schedule.records[index];
    const Millis first_start = schedule.starts_of(id_at<TaskId>(index)).first;
    *summary.task_failures += record.failures;
    summary.tasks_unplaceable += record.is_unplaceable ? 1 : 0;
    if (task.recorded_wait) recorded_waits.add(*task.recorded_wait);
    if (first_start != never) waits.add(first_start - record.ready);
    if (!record.has_completed) {
      summary.tasks_slowed_to_limit += was_slowed_to_its_limit(schedule, task, record) ? 1 : 0;
      continue;
    }
    *summary.tasks_late += record.finished > task.deadline ? 1 : 0;
    const Millis flow_time = record.finished - record.ready;
    delays.add(flow_time - task.profile.length());
    slowdowns += std::max(1.0, in_ms(flow_time) / in_ms(std::max(record.finished - first_start, least_run_time)));
  }
  summary.wait_mean_s = waits.mean_s();
  summary.wait_p50_s = waits.percentile_s(50);
  summary.wait_p95_s = waits.percentile_s(95);
  summary.wait_p99_s = waits.percentile_s(99);
  summary.wait_max_s = waits.percentile_s(100);
  summary.delay_mean_s = delays.mean_s();
  summary.delay_p95_s = delays.percentile_s(95);
  if (delays.count() > 0) summary.bounded_slowdown_mean = slowdowns / static_cast<double>(delays.count());
  summary.recorded_wait_mean_s = recorded_waits.mean_s();
  summary.recorded_wait_p95_s = recorded_waits.percentile_s(95);
}

double time_off_ms(const Schedule& schedule, std::size_t hosts) {
  std::vector<bool> is_off(hosts);
  Int128 off_ms = 0;
  for (const HostChange& change : schedule.host_changes) {
    const bool goes_off = change.mode == HostMode::off;
    if (goes_off != is_off[index_of(change.host)])
      off_ms += Int128{(schedule.end - change.time).count()} * (goes_off ? 1 : -1);
    is_off[index_of(change.host)] = goes_off;
  }
  return to_double(off_ms);
}

// Under Perfect scaling a task that gets less than it demands takes longer, and so loses nothing.
double share_of_work_lost(const WorkTotals& work, Scaling scaling) {
  if (scaling == Scaling::perfect || work.missed_mhz_ms <= 0) return 0;
  return work.missed_mhz_ms / (work.used_mhz_ms + work.missed_mhz_ms);
}

}  // namespace

RunSummary summarise_schedule(const Schedule& schedule, const Topology& topology) {
  const ServiceCounts counts = schedule.counts_before(never);
  RunSummary summary{.hosts = static_cast<std::int64_t>(topology.host_count()),
                     .cores = 0,
                     .tasks_total = counts.tasks_total,
                     .tasks_completed = counts.tasks_completed,
                     .tasks_terminated = counts.tasks_terminated,
                     .makespan_s = in_seconds(schedule.end)};
  for (const HostGroup& group : topology.groups) {
    *summary.cores += group.hardware.cpu.cores() * group.hosts.count;
    if (group.hardware.sleep) summary.host_boots = schedule.host_boots;
  }
  if (summary.host_boots && schedule.end > Millis{0}) {
    summary.host_off_share = time_off_ms(schedule, topology.host_count()) /
                             (static_cast<double>(topology.host_count()) * in_ms(schedule.end));
  }
  summarise_tasks(summary, schedule);
  return summary;
}

void summarise_replay(RunSummary& summary, const Scenario& scenario, const Replay& replay,
                      std::span<const SiteSupply> sites, Millis end) {
  const Topology& topology = *scenario.topology;
  const Millis time_zero = scenario.workload.time_zero;
  const auto in_kwh = [](Picojoules energy) { return in_joules(energy) / joules_per_kwh; };
  double capacity_mhz = 0;
  double embodied_g_per_ms = 0;
  for (const HostGroup& group : topology.groups) {
    capacity_mhz += group.hardware.cpu.device_mhz() * group.hosts.count;
    embodied_g_per_ms += group.power.embodied.grams_per_ms() * group.hosts.count;
  }
  if (end > Millis{0}) summary.cpu_utilization_mean = replay.cpu_used_mhz_ms / (capacity_mhz * in_ms(end));
  summary.work_lost_share = share_of_work_lost(replay.work, scenario.scaling);

  double carbon_g = 0;
  double cost = 0;
  summary.host_energy_kwh = summary.grid_energy_kwh = summary.battery_charge_left_kwh = 0;
  for (const SitePower& hosts : replay.sites) *summary.host_energy_kwh += in_kwh(hosts.energy_until(end));
  for (const SiteSupply& supply : sites) {
    *summary.grid_energy_kwh += in_kwh(supply.energy_until(end));
    carbon_g += supply.carbon_g(Millis{0}, end);
    cost += supply.cost(Millis{0}, end);
    if (!supply.battery()) continue;
    *summary.battery_charge_left_kwh += in_kwh(supply.battery()->read(end).charge);
    embodied_g_per_ms += supply.site().battery->embodied.grams_per_ms();
  }
  summary.carbon_embodied_kg = embodied_g_per_ms * in_ms(end) / 1000;
  if (knows_carbon(topology, time_zero, end)) {
    summary.carbon_operational_kg = carbon_g / 1000;
    summary.carbon_total_kg = *summary.carbon_operational_kg + *summary.carbon_embodied_kg;
  }

  const MeteredPeaks peaks = meter_peaks(sites, topology.demand_charge, end);
  summary.peak_power_kw = peaks.peak_kw;
  summary.demand_cost = peaks.demand_cost;
  if (knows_price(topology, time_zero, end)) summary.energy_cost = cost;
  // Where energy has a price that is not known, the demand charge alone is no total.
  if (summary.energy_cost || (summary.demand_cost && !topology.has_price())) {
    summary.total_cost = summary.energy_cost.value_or(0) + summary.demand_cost.value_or(0);
  }
}

}  // namespace rackcast

#include "results/summary.hpp"

#include <algorithm>

#include "grid/coverage.hpp"
#include "results/duration_sample.hpp"
#include "results/yearly.hpp"

namespace rackcast {

// A schedule, with the totals that one pass over its tasks gives.
struct ScheduleFacts {
  const Schedule& schedule;
  const Topology& topology;
  std::optional<Millis> delay_limit;
  ServiceCounts counts = schedule.counts_before(never);
  DurationSample waits, delays, recorded_waits;
  Int128 held_ms = 0;  // Of the tasks that have a wait.
  double slowdown_sum = 0;
  std::int64_t late = 0, failures = 0, unplaceable = 0, slowed_to_limit = 0;
};

// A replayed run, with the totals of its sites.
struct ReplayFacts {
  const Scenario& scenario;
  const Replay& replay;
  std::span<const SiteSupply> sites;
  Millis end;
  YearlyFigures yearly;
  MeteredPeaks peaks = meter_peaks(sites, scenario.topology->demand_charge, Millis{0}, end);
  double host_kwh = 0, grid_kwh = 0, charge_left_kwh = 0, embodied_kg = 0;
  SummaryValue operational_kg, energy_cost;
  double load_kwh = 0, generated_kwh = 0, exported_kwh = 0, curtailed_kwh = 0, battery_loss_kwh = 0;
  double over_budget_kwh = 0, over_budget_max_kw = 0;
  double embodied_g_per_ms = 0;  // Of hosts and batteries. That of plants goes by what they generate.
  double stored_kwh = 0, stored_kg = 0, stored_cost = 0;  // The `StoredWorth` of all sites.
};

namespace {

bool was_slowed_to_its_limit(const Schedule& schedule, const TaskRecord& record) {
  if (record.last_attempt == no_attempt) return false;
  const Attempt& last = schedule.attempt(record.last_attempt);
  return last.outcome == Outcome::timed_out &&
         steady_run_time(schedule.checkpoints, schedule.length_of(last) - last.from) <= last.ended - last.started;
}

void add_up_tasks(ScheduleFacts& facts) {
  constexpr Millis least_run_time = 10 * one_second;
  const Schedule& schedule = facts.schedule;
  facts.waits.reserve(schedule.records.size());
  facts.delays.reserve(schedule.records.size());
  for (std::size_t index = 0; index < schedule.records.size(); ++index) {
    schedule.prefetch_after(id_at<TaskId>(index));
    const Task& task = schedule.task(id_at<TaskId>(index));
    const TaskRecord& record = schedule.records[index];
    const Millis first_start = schedule.first_start_of(id_at<TaskId>(index));
    facts.failures += record.failures;
    facts.unplaceable += record.is_unplaceable ? 1 : 0;
    const bool is_measured = schedule.is_measured(task);
    if (is_measured && task.recorded_wait) facts.recorded_waits.add(*task.recorded_wait);
    if (is_measured && first_start != never) {
      facts.waits.add(first_start - record.ready);
      facts.held_ms += schedule.hold_of(id_at<TaskId>(index)).count();
    }
    if (!record.has_completed) {
      facts.slowed_to_limit += was_slowed_to_its_limit(schedule, record) ? 1 : 0;
      continue;
    }
    facts.late += record.finished > task.deadline ? 1 : 0;
    if (!is_measured) continue;
    const Millis flow_time = record.finished - record.ready;
    facts.delays.add(flow_time - schedule.undisturbed_length_of(id_at<TaskId>(index)));
    facts.slowdown_sum +=
        std::max(1.0, in_ms(flow_time) / in_ms(std::max(record.finished - first_start, least_run_time)));
  }
}

void add_up_sites(ReplayFacts& facts) {
  const Topology& topology = *facts.scenario.topology;
  const Millis time_zero = facts.scenario.workload.time_zero;
  const Millis end = facts.end;
  const auto in_kwh = [](Picojoules energy) { return in_joules(energy) / joules_per_kwh; };
  double& embodied_g_per_ms = facts.embodied_g_per_ms;
  double carbon_g = 0;
  double plants_g = 0;
  double cost = 0;
  for (const HostGroup& group : topology.groups) {
    embodied_g_per_ms += group.power.embodied.grams_per_ms() * group.hosts.count;
  }
  for (const SitePower& hosts : facts.replay.sites) facts.host_kwh += in_kwh(hosts.energy_until(end));
  for (const SiteSupply& supply : facts.sites) {
    facts.grid_kwh += in_kwh(supply.energy_until(end));
    carbon_g += supply.carbon_g(Millis{0}, end);
    cost += supply.cost(Millis{0}, end);
    facts.load_kwh += in_kwh(supply.load().energy_until(end));
    facts.generated_kwh += in_kwh(supply.generated_until(end));
    facts.exported_kwh += in_kwh(supply.exported_until(end));
    facts.curtailed_kwh += in_kwh(supply.curtailed_until(end));
    plants_g += supply.plants_embodied_g(Millis{0}, end);
    if (const std::optional<BudgetMeter>& budget = supply.budget()) {
      facts.over_budget_kwh += in_kwh(budget->excess_until(end));
      facts.over_budget_max_kw = std::max(facts.over_budget_max_kw, in_watts(budget->highest_excess()) / 1000);
    }
    if (!supply.site().battery) continue;
    const BatteryReading battery = supply.battery_before(end);
    facts.charge_left_kwh += in_kwh(battery.charge);
    facts.battery_loss_kwh += (1 - supply.site().battery->efficiency) * in_kwh(battery.charged);
    const StoredWorth stored = supply.stored_worth();
    facts.stored_kwh += stored.grid_kwh;
    facts.stored_kg += stored.carbon_g / 1000;
    facts.stored_cost += stored.cost;
    embodied_g_per_ms += supply.site().battery->embodied.grams_per_ms();
  }
  facts.embodied_kg = ((embodied_g_per_ms * in_ms(end)) + plants_g) / 1000;
  if (knows_total(topology, Signal::carbon, time_zero, end)) facts.operational_kg = carbon_g / 1000;
  if (knows_total(topology, Signal::price, time_zero, end)) facts.energy_cost = cost;
}

SummaryValue total_cores(const ScheduleFacts& facts) { return facts.topology.core_count(); }

SummaryValue mean_bounded_slowdown(const ScheduleFacts& facts) {
  if (facts.delays.count() == 0) return std::nullopt;
  return facts.slowdown_sum / static_cast<double>(facts.delays.count());
}

SummaryValue mean_shift_s(const ScheduleFacts& facts) {
  if (facts.waits.count() == 0) return std::nullopt;
  return to_double(facts.held_ms) / (1000 * static_cast<double>(facts.waits.count()));
}

// Unknown if no host is ever switched off to save power.
SummaryValue count_of_boots(const ScheduleFacts& facts) {
  const auto can_sleep = [](const HostGroup& group) { return group.hardware.sleep.has_value(); };
  return std::ranges::any_of(facts.topology.groups, can_sleep) ? SummaryValue(facts.schedule.host_boots) : std::nullopt;
}

SummaryValue share_of_time_off(const ScheduleFacts& facts) {
  const Schedule& schedule = facts.schedule;
  if (!count_of_boots(facts) || schedule.end <= Millis{0}) return std::nullopt;
  std::vector<bool> is_off(facts.topology.host_count());
  Int128 off_ms = 0;
  for (const HostChange& change : schedule.host_changes) {
    const bool goes_off = change.mode == HostMode::off;
    if (goes_off != is_off[index_of(change.host)])
      off_ms += Int128{(schedule.end - change.time).count()} * (goes_off ? 1 : -1);
    is_off[index_of(change.host)] = goes_off;
  }
  return to_double(off_ms) / (static_cast<double>(is_off.size()) * in_ms(schedule.end));
}

// Under Perfect scaling a task that gets less than it demands takes longer, and so loses nothing.
SummaryValue share_of_work_lost(const ReplayFacts& facts) {
  const WorkTotals& work = facts.replay.work;
  if (facts.scenario.scaling == Scaling::perfect || work.missed_mhz_ms <= 0) return 0;
  return work.missed_mhz_ms / (work.used_mhz_ms + work.missed_mhz_ms);
}

SummaryValue mean_cpu_utilization(const ReplayFacts& facts) {
  if (facts.end <= Millis{0}) return std::nullopt;
  double capacity_mhz = 0;
  for (const HostGroup& group : facts.scenario.topology->groups) {
    capacity_mhz += group.hardware.cpu.device_mhz() * group.hosts.count;
  }
  return facts.replay.cpu_used_mhz_ms / (capacity_mhz * in_ms(facts.end));
}

// Where energy has a price that is not known, the demand charge alone is no total.
SummaryValue sum_of_costs(const ReplayFacts& facts) {
  if (!facts.energy_cost && (!facts.peaks.demand_cost || facts.scenario.topology->has_tariff(Signal::price)))
    return std::nullopt;
  return facts.energy_cost.value_or(0) + facts.peaks.demand_cost.value_or(0);
}

SummaryValue share_from_site(const ReplayFacts& facts) {
  return facts.load_kwh > 0 ? SummaryValue(1 - (facts.grid_kwh / facts.load_kwh)) : std::nullopt;
}

bool has_assets(const Scenario& scenario) { return !scenario.topology->assets.empty(); }
bool has_plant(const Scenario& scenario) { return scenario.topology->has_plant(); }
bool has_budget(const Scenario& scenario) { return scenario.topology->has_budget(); }
bool has_lossy_battery(const Scenario& scenario) {
  return std::ranges::any_of(scenario.topology->sites,
                             [](const Site& site) { return site.battery && site.battery->efficiency < 1; });
}

// Of the figures of energy, carbon and cost, only those of the load come before the plants in a site's chain.
bool rests_on_generation(const SummaryColumn& column) {
  using enum SummaryColumn::Topic;
  return (column.topic == energy || column.topic == carbon || column.topic == cost) &&
         column.name != "host_energy_kwh" && !column.name.starts_with("over_budget_");
}

// A new figure is one more row at the end.
// NOLINTNEXTLINE(readability-function-size): the function is nothing but the table.
std::vector<SummaryColumn> make_summary_columns() {
  using enum SummaryColumn::Type;
  using enum SummaryColumn::Presence;
  using enum SummaryColumn::Topic;
  using enum SummaryColumn::Goal;
  using Scheduled = const ScheduleFacts&;
  using Replayed = const ReplayFacts&;
  return {
      {"hosts", count, always, hosts, none, "Hosts", "", "The machines of the topology.",
       [](Scheduled run) { return run.topology.host_count(); }},
      {"cores", count, always, hosts, none, "Cores", "", "The CPU cores of all hosts.", total_cores},
      {"tasks_total", count, always, work, none, "Tasks", "", "All tasks of the workload.",
       [](Scheduled run) { return run.counts.tasks_total; }},
      {"tasks_completed", count, always, work, none, "Tasks completed", "", "Tasks that ran to their end.",
       [](Scheduled run) { return run.counts.tasks_completed; }},
      {"tasks_terminated", count, always, work, less, "Tasks terminated", "",
       "Tasks that never completed: they fit no host, reached their time limit, failed too often, or lost a parent.",
       [](Scheduled run) { return run.counts.tasks_terminated; }},
      {"tasks_late", count, always, work, less, "Tasks late", "", "Tasks that completed after their deadline.",
       &ScheduleFacts::late},
      {"task_failures", count, always, work, less, "Task failures", "", "Attempts that an outage ended.",
       &ScheduleFacts::failures},
      {"makespan_s", amount, always, time, less, "Duration", "s",
       "Simulated time from the start until the last task ended.",
       [](Scheduled run) { return in_seconds(run.schedule.end); }},
      {"wait_mean_s", amount, always, time, less, "Mean wait", "s",
       "From ready to first start, over the tasks that started.", [](Scheduled run) { return run.waits.mean_s(); }},
      {"wait_p50_s", amount, always, time, less, "Median wait", "s",
       "Half of the tasks started within this time of being ready.",
       [](Scheduled run) { return run.waits.percentile_s(50); }},
      {"wait_p95_s", amount, always, time, less, "Wait, 95th percentile", "s",
       "95% of the tasks started within this time of being ready.",
       [](Scheduled run) { return run.waits.percentile_s(95); }},
      {"wait_p99_s", amount, always, time, less, "Wait, 99th percentile", "s",
       "99% of the tasks started within this time of being ready.",
       [](Scheduled run) { return run.waits.percentile_s(99); }},
      {"wait_max_s", amount, always, time, less, "Longest wait", "s",
       "The longest that any task waited for its first start.",
       [](Scheduled run) { return run.waits.percentile_s(100); }},
      {"delay_mean_s", amount, always, time, less, "Mean delay", "s",
       "Waits, pauses, lost work and slowdown together, over the completed tasks.",
       [](Scheduled run) { return run.delays.mean_s(); }},
      {"delay_p95_s", amount, always, time, less, "Delay, 95th percentile", "s",
       "95% of the completed tasks were delayed no longer.", [](Scheduled run) { return run.delays.percentile_s(95); }},
      {"bounded_slowdown_mean", amount, always, time, less, "Bounded slowdown", "",
       "Time from ready to finish over run time, counting at least 10 s of it; 1 is ideal.", mean_bounded_slowdown},
      // Runs that 0.2.0 stored lack this figure.
      {"work_lost_share", amount, if_known, work, less, "Work lost", "share",
       "The share of the CPU and GPU work that tasks demanded and did not get.", share_of_work_lost},
      {"cpu_utilization_mean", amount, always, work, none, "CPU utilization", "share",
       "The share of all hosts' CPU capacity that was used.", mean_cpu_utilization},
      {"host_energy_kwh", amount, always, energy, less, "Host energy", "kWh",
       "The energy that the hosts themselves used.", &ReplayFacts::host_kwh},
      {"grid_energy_kwh", amount, always, energy, less, "Grid energy", "kWh",
       "All energy taken from the grid, with facility overhead and battery charging.", &ReplayFacts::grid_kwh},
      {"battery_charge_left_kwh", amount, always, energy, none, "Battery charge left", "kWh",
       "What the batteries hold at the end.", &ReplayFacts::charge_left_kwh},
      {"peak_power_kw", amount, always, energy, less, "Peak power", "kW",
       "The highest mean grid power of any quarter hour, as a utility meters it.",
       [](Replayed run) { return run.peaks.peak_kw; }},
      {"carbon_operational_kg", amount, always, carbon, less, "Operational carbon", "kg CO2",
       "Energy from the grid times its carbon intensity at that time.", &ReplayFacts::operational_kg},
      {"carbon_embodied_kg", amount, always, carbon, less, "Embodied carbon", "kg CO2",
       "The run's share of the carbon of making the hosts and batteries.", &ReplayFacts::embodied_kg},
      {"carbon_total_kg", amount, always, carbon, less, "Total carbon", "kg CO2",
       "From the electricity used, plus the run's share of making the hardware.",
       [](Replayed run) { return run.operational_kg.transform([&](double kg) { return kg + run.embodied_kg; }); }},
      {"recorded_wait_mean_s", amount, if_known, time, none, "Recorded mean wait", "s",
       "The mean wait in the job log that the workload came from.",
       [](Scheduled run) { return run.recorded_waits.mean_s(); }},
      {"recorded_wait_p95_s", amount, if_known, time, none, "Recorded wait, 95th percentile", "s",
       "95% of the jobs in that log waited no longer.",
       [](Scheduled run) { return run.recorded_waits.percentile_s(95); }},
      {"energy_cost", amount, if_known, cost, less, "Energy cost", "",
       "Energy from the grid times its price at that time.", &ReplayFacts::energy_cost},
      {"demand_cost", amount, if_known, cost, less, "Demand cost", "",
       "The charge for the peak power of each billing period.", [](Replayed run) { return run.peaks.demand_cost; }},
      {"total_cost", amount, if_known, cost, less, "Total cost", "",
       "Energy and demand charges, in the currency of the prices.", sum_of_costs},
      {"host_boots", count, if_known, hosts, none, "Host boots", "",
       "How often a host that was switched off started again.", count_of_boots},
      {"host_off_share", amount, if_known, hosts, none, "Hosts switched off", "share",
       "The share of all hosts' time that they were off to save power.", share_of_time_off},
      // These four are until the run's own end here, and results/tails.hpp extends them to the horizon.
      {"accounted_s", amount, always, time, none, "Span charged", "s",
       "The time for which the net figures charge the run: until the horizon, or its own end if that is later.",
       [](Replayed run) { return in_seconds(run.end); }},
      {"grid_energy_net_kwh", amount, always, energy, less, "Net grid energy", "kWh",
       "Grid energy with idling until the horizon, less what the batteries have gained.",
       [](Replayed run) { return run.grid_kwh - run.stored_kwh; }},
      {"carbon_net_kg", amount, always, carbon, less, "Net carbon", "kg CO2",
       "Total carbon with idling until the horizon, less that of the energy that the batteries have gained.",
       [](Replayed run) {
         return run.operational_kg.transform([&](double kg) { return kg + run.embodied_kg - run.stored_kg; });
       }},
      {"energy_cost_net", amount, if_known, cost, less, "Net energy cost", "",
       "Energy cost with idling until the horizon, less that of the energy that the batteries have gained.",
       [](Replayed run) { return run.energy_cost.transform([&](double paid) { return paid - run.stored_cost; }); }},
      {"tasks_delayed_share", amount, if_known, time, less, "Tasks delayed", "share",
       "The share of the completed tasks whose delay is above the experiment's delayLimit.",
       [](Scheduled run) { return run.delays.share_above(run.delay_limit); },
       [](const Scenario& scenario) { return scenario.delay_limit.has_value(); }},
      {"shift_mean_s", amount, if_known, time, none, "Mean shift", "s",
       "From ready to planned start, over the tasks that started. It is part of the wait.", mean_shift_s,
       [](const Scenario& scenario) { return start_shift_of(scenario.policy) != nullptr; }},
      {"energy_per_year_kwh", amount, always, energy, less, "Energy a year", "kWh",
       "The grid energy of the time in which tasks are submitted, scaled to 365 days.",
       [](Replayed run) { return run.yearly.energy_kwh; }},
      {"backlog_core_hours", amount, always, work, less, "Backlog", "core-hours",
       "The work that has not run at the last submission, by the durations in the trace.",
       [](Scheduled run) { return backlog_core_hours(run.schedule); }},
      {"ownership_cost_per_year", amount, if_known, cost, less, "Cost of ownership a year", "",
       "Purchase prices spread over their lifetimes, yearly costs, and the electricity of a year.",
       [](Replayed run) { return run.yearly.ownership_cost; }, has_assets},
      {"cost_per_core_hour", amount, if_known, cost, less, "Cost of a core-hour", "",
       "The cost of ownership over the core-hours of the trace that get done. A faster host does more of them.",
       [](Replayed run) { return run.yearly.cost_per_core_hour; }, has_assets},
      {"over_budget_kwh", amount, if_known, energy, less, "Energy over budget", "kWh",
       "The energy of the load above the power budget, of all sites.", &ReplayFacts::over_budget_kwh, has_budget},
      {"over_budget_max_kw", amount, if_known, energy, less, "Highest excess over budget", "kW",
       "The most by which the load of any site was above its budget at any moment.", &ReplayFacts::over_budget_max_kw,
       has_budget},
      {"generated_kwh", amount, if_known, energy, none, "Energy generated", "kWh",
       "What the plants gave, including what was exported or curtailed.", &ReplayFacts::generated_kwh, has_plant},
      {"exported_kwh", amount, if_known, energy, none, "Energy exported", "kWh",
       "The surplus of the plants that the grid took.", &ReplayFacts::exported_kwh, has_plant},
      {"curtailed_kwh", amount, if_known, energy, less, "Energy curtailed", "kWh",
       "The surplus of the plants that neither a battery nor the grid took.", &ReplayFacts::curtailed_kwh, has_plant},
      {"onsite_share", amount, if_known, energy, none, "Supplied on site", "share",
       "One less the ratio of the grid energy to the energy that hosts and overhead needed.", share_from_site,
       has_plant},
      {"battery_loss_kwh", amount, if_known, energy, less, "Battery losses", "kWh",
       "The part of the batteries' intake that they cannot give back.", &ReplayFacts::battery_loss_kwh,
       has_lossy_battery},
  };
}

template <class Facts>
void compute_figures(RunSummary& summary, const Facts& facts) {
  for (std::size_t index = 0; index < summary.figures.size(); ++index) {
    const auto* compute = std::get_if<std::function<SummaryValue(const Facts&)>>(&summary_columns()[index].compute);
    if (compute != nullptr) summary.figures[index] = (*compute)(facts);
  }
}

}  // namespace

std::span<const SummaryColumn> summary_columns() {
  static const std::vector<SummaryColumn> columns = make_summary_columns();
  return columns;
}

SummaryValue RunSummary::operator[](const SummaryColumn& column) const {
  return figures.at(static_cast<std::size_t>(&column - summary_columns().data()));
}

std::size_t summary_column_index(std::string_view name) {
  const auto column = std::ranges::find(summary_columns(), name, &SummaryColumn::name);
  invariant(column != summary_columns().end(), "the summary has this column");
  return static_cast<std::size_t>(column - summary_columns().begin());
}

SummaryValue RunSummary::operator[](std::string_view name) const { return figures[summary_column_index(name)]; }

RunSummary summarise_schedule(const Schedule& schedule, const Scenario& scenario) {
  ScheduleFacts facts{schedule, *scenario.topology, scenario.delay_limit};
  add_up_tasks(facts);
  RunSummary summary{.tasks_unplaceable = facts.unplaceable, .tasks_slowed_to_limit = facts.slowed_to_limit};
  compute_figures(summary, facts);
  return summary;
}

void summarise_replay(RunSummary& summary, const Scenario& scenario, const Replay& replay,
                      std::span<const SiteSupply> sites, const Schedule& schedule) {
  ReplayFacts facts{scenario, replay, sites, schedule.end, yearly_figures_of(scenario, schedule, sites)};
  add_up_sites(facts);
  summary.time_zero = scenario.workload.time_zero;
  summary.embodied_g_per_ms = facts.embodied_g_per_ms;
  compute_figures(summary, facts);
  const bool lacks_generation = !knows_generation(*scenario.topology, summary.time_zero, facts.end);
  for (std::size_t index = 0; index < summary.figures.size(); ++index) {
    const SummaryColumn& column = summary_columns()[index];
    if (!column.is_used_in(scenario) || (lacks_generation && rests_on_generation(column)))
      summary.figures[index].reset();
  }
}

}  // namespace rackcast

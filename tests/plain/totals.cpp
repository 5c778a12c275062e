#include <algorithm>
#include <array>
#include <functional>
#include <map>
#include <numeric>
#include <ranges>

#include "plain/accounts.hpp"

namespace rackcast::testing::plain {
namespace {

constexpr double j_per_kwh = 3.6e6;

Value figure_if(bool is_known, double value) { return is_known ? Value(as_double(value)) : null_value; }

// Adds up the time for which each row of the trace was recorded.
bool covers_run(const Series& trace, const Record& record, Millis since = Millis{0}, Millis until = never) {
  if (trace.times.size() == 1) return true;
  std::vector<Millis> lengths;
  for (std::size_t row = 1; row < trace.times.size(); ++row) lengths.push_back(trace.times[row] - trace.times[row - 1]);
  std::vector<Millis> rising = lengths;
  std::ranges::sort(rising);
  const Millis usual = rising[(rising.size() - 1) / 2];
  lengths.push_back(lengths.back());
  const Millis run = std::max(std::min(record.history.samples.back().time, until) - since, one_ms);
  Millis covered{0};
  for (std::size_t row = 0; row < lengths.size(); ++row) {
    const Millis from = trace.times[row] - record.scenario.workload.time_zero - since;
    const Millis to = from + (lengths[row] > one_day && lengths[row] > 10 * usual ? usual : lengths[row]);
    covered += std::clamp(to, Millis{0}, run) - std::clamp(from, Millis{0}, run);
  }
  return covered > Millis{0} && (run - covered <= one_day || run - covered <= run / 10);
}

bool carbon_is_known(const Record& record) {
  bool has_trace = false;
  for (const Site& site : record.scenario.topology->sites) {
    has_trace |= site.carbon != nullptr;
    if (site.hosts.count > 0 && !(site.carbon && covers_run(*site.carbon, record))) return false;
  }
  return has_trace;
}

bool price_is_known(const Record& record, Millis since = Millis{0}, Millis until = never) {
  bool has_price = false;
  for (const Site& site : record.scenario.topology->sites) {
    has_price |= site.price || site.flat_price_per_kwh;
    const bool is_known =
        site.price ? covers_run(*site.price, record, since, until) : site.flat_price_per_kwh.has_value();
    if (site.hosts.count > 0 && !is_known) return false;
  }
  return has_price;
}

bool any_price(const Topology& topology) {
  return std::ranges::any_of(topology.sites, [](const Site& site) { return site.price || site.flat_price_per_kwh; });
}

// The kWh that the batteries have gained. With a signal, each counts as much as its site's mean of that over the run.
// What a battery has gained beyond what it delivered counts as much as the site paid for it.
double stored_worth(const Record& record, std::optional<Signal> signal) {
  double worth = 0;
  for (std::size_t site = 0; site < record.supplies.size(); ++site) {
    const std::optional<Battery>& battery = record.scenario.topology->sites[site].battery;
    const std::vector<Supply>& supplies = record.supplies[site];
    double sum = 0;
    double length_ms = 0;
    double stored_j = 0;
    double delivered_j = 0;
    double paid = 0;
    for (std::size_t index = 0; index < supplies.size(); ++index) {
      const double rate =
          signal == Signal::carbon ? supplies[index].intensity_g_per_kwh : supplies[index].price_per_kwh;
      sum += (signal ? rate : 1) * record.history.stretches[index].length_ms();
      length_ms += record.history.stretches[index].length_ms();
      stored_j += supplies[index].stored_j;
      delivered_j += supplies[index].delivered_j;
      paid += (signal ? rate : 1) * supplies[index].intake_from_grid_j / j_per_kwh;
    }
    if (!battery || length_ms == 0) continue;
    const double gain_j = supplies.back().charge_j - battery->initial_charge_j;
    worth += std::min(gain_j, delivered_j) / j_per_kwh * sum / length_ms;
    if (gain_j > delivered_j && stored_j > 0) worth += (gain_j - delivered_j) * paid / stored_j;
  }
  return worth;
}

struct Footprint {
  double energy_j = 0, operational_g = 0, embodied_g = 0, cost = 0;
};

std::vector<Footprint> footprints(const Record& record) {
  const Topology& topology = *record.scenario.topology;
  const std::vector<Task>& specs = record.scenario.workload.tasks->tasks;
  const std::vector<HostState>& hosts = record.history.samples.back().hosts;
  std::vector<Footprint> result(specs.size());
  for (std::size_t index = 0; index < record.history.stretches.size(); ++index) {
    const Stretch& stretch = record.history.stretches[index];
    for (std::size_t host = 0; host < hosts.size(); ++host) {
      const HostRates& rates = stretch.rates.hosts[host];
      const std::size_t site = topology.clusters[hosts[host].group->cluster].site;
      const Supply& supply = record.supplies[site][index];
      double cores = 0;
      for (const std::size_t task : rates.tasks) cores += specs[task].cpu_count;
      for (const std::size_t task : rates.tasks) {
        const double share = cores > 0 ? specs[task].cpu_count / cores : 1 / static_cast<double>(rates.tasks.size());
        const double energy_j = share * rates.power_w * stretch.length_ms() / 1000;
        const double facility_kwh = topology.sites[site].pue * energy_j / j_per_kwh;
        result[task].energy_j += energy_j;
        result[task].operational_g += facility_kwh * supply.intensity_g_per_kwh;
        result[task].embodied_g += share * embodied_g(hosts[host].group->power.embodied, stretch.length_ms());
        result[task].cost += facility_kwh * supply.price_per_kwh;
      }
    }
  }
  return result;
}

Value mean_of(const std::vector<double>& values) {
  if (values.empty()) return null_value;
  return as_double(std::accumulate(values.begin(), values.end(), 0.0) / static_cast<double>(values.size()));
}

// By nearest rank.
Value percentile(std::vector<double> values, std::size_t percent) {
  if (values.empty()) return null_value;
  std::ranges::sort(values);
  return as_double(values[(values.size() * percent + 99) / 100 - 1]);
}

bool is_measured(const Scenario& scenario, const Task& task) {
  const auto* slurm = std::get_if<SlurmPolicy>(&scenario.policy);
  return slurm == nullptr || slurm->replay_until <= scenario.workload.own_time_zero() + task.submission;
}

void add_task_figures(const Record& record, Row& row) {
  const std::vector<Task>& specs = record.scenario.workload.tasks->tasks;
  const Sample& end = record.history.samples.back();
  std::vector<double> waits_s, delays_s, slowdowns;
  std::size_t completed = 0;
  int late = 0;
  int failures = 0;
  for (std::size_t task = 0; task < specs.size(); ++task) {
    const TaskState& state = end.tasks[task];
    failures += state.failures;
    const bool counts = is_measured(record.scenario, specs[task]);
    if (counts && state.first_start) waits_s.push_back(in_seconds(*state.first_start - *state.ready));
    if (state.stage != Stage::completed) continue;
    late += *state.finish > specs[task].deadline ? 1 : 0;
    ++completed;
    if (!counts) continue;
    const double flow_s = in_seconds(*state.finish - *state.ready);
    Millis work = state.time_before_steps;
    for (const Step& step : state.steps) work += step.length;
    delays_s.push_back(in_seconds(*state.finish - *state.ready - work));
    slowdowns.push_back(std::max(1.0, flow_s / std::max(in_seconds(*state.finish - *state.first_start), 10.0)));
  }
  row.insert(row.end(), {{"tasks_total", whole(specs.size())},
                         {"tasks_completed", whole(completed)},
                         {"tasks_terminated", whole(specs.size() - completed)},
                         {"tasks_late", whole(late)},
                         {"task_failures", whole(failures)},
                         {"makespan_s", as_double(in_seconds(end.time))},
                         {"wait_mean_s", mean_of(waits_s)},
                         {"wait_p50_s", percentile(waits_s, 50)},
                         {"wait_p95_s", percentile(waits_s, 95)},
                         {"wait_p99_s", percentile(waits_s, 99)},
                         {"wait_max_s", percentile(waits_s, 100)},
                         {"delay_mean_s", mean_of(delays_s)},
                         {"delay_p95_s", percentile(delays_s, 95)},
                         {"bounded_slowdown_mean", mean_of(slowdowns)}});
}

// None if the policy has no shift.
std::vector<double> holds_s(const Record& record) {
  std::vector<double> holds;
  if (start_shift_of(record.scenario.policy) == nullptr) return holds;
  const std::vector<Task>& specs = record.scenario.workload.tasks->tasks;
  for (std::size_t task = 0; task < specs.size(); ++task) {
    const TaskState& state = record.history.samples.back().tasks[task];
    if (state.first_start && is_measured(record.scenario, specs[task]))
      holds.push_back(in_seconds(*state.planned_start - *state.ready));
  }
  return holds;
}

struct Sums {
  double cores = 0, capacity_mhz = 0, usage_mhz_ms = 0, off_ms = 0;
  double host_j = 0, grid_j = 0, charge_left_j = 0, operational_g = 0, embodied_g = 0, cost = 0;
  double demanded_mhz_ms = 0, supplied_mhz_ms = 0;
  std::map<Millis, double> quarter_hours_j;  // By their start.
  double last_900_s_j = 0;
  Millis end{0};
};

Sums sums_of(const Record& record) {
  const Sample& end = record.history.samples.back();
  Sums sums{.end = end.time};
  for (const HostState& host : end.hosts) {
    sums.cores += static_cast<double>(host.hardware().cpu.cores());
    sums.capacity_mhz += host.hardware().cpu.capacity_mhz();
    sums.embodied_g += embodied_g(host.group->power.embodied, in_ms(end.time));
  }
  for (std::size_t site = 0; site < record.supplies.size(); ++site) {
    const auto& battery = record.scenario.topology->sites[site].battery;
    if (battery) sums.embodied_g += embodied_g(battery->embodied, in_ms(end.time));
    sums.charge_left_j += record.supplies[site].back().charge_j;
  }
  for (std::size_t index = 1; index < record.history.stretches.size(); ++index) {
    const Stretch& stretch = record.history.stretches[index];
    for (const HostRates& host : stretch.rates.hosts) {
      sums.usage_mhz_ms += host.cpu.usage_mhz * stretch.length_ms();
      sums.host_j += host.power_w * stretch.length_ms() / 1000;
      sums.off_ms += host.mode == Mode::off ? stretch.length_ms() : 0;
    }
    for (const TaskRates& task : stretch.rates.tasks) {
      sums.demanded_mhz_ms += task.demand_mhz * stretch.length_ms();
      sums.supplied_mhz_ms += (task.cpu.usage_mhz + task.gpu.usage_mhz) * stretch.length_ms();
    }
    for (const std::vector<Supply>& site : record.supplies) {
      if (stretch.from >= end.time - quarter_hour) sums.last_900_s_j += site[index].grid_j;
      sums.grid_j += site[index].grid_j;
      sums.operational_g += site[index].carbon_g();
      sums.embodied_g += site[index].plants_embodied_g;
      sums.cost += site[index].cost();
      sums.quarter_hours_j[round_down(stretch.from, quarter_hour)] += site[index].grid_j;
    }
  }
  return sums;
}

double peak_kw(const Sums& sums, Millis from, Millis to) {
  double peak = 0;
  for (const auto& [start, energy_j] : sums.quarter_hours_j) {
    const double metered_j = start + quarter_hour <= sums.end ? energy_j : sums.last_900_s_j;
    if (from <= start && start < to) peak = std::max(peak, metered_j / in_ms(std::min(quarter_hour, sums.end)));
  }
  return peak;
}

double demand_cost(const Sums& sums, const DemandCharge& charge, Millis since, Millis makespan) {
  const Millis period = charge.days * one_day;
  double cost = 0;
  for (Millis from = since; from < makespan; from += period) {
    const Millis to = std::min(from + period, makespan);
    cost += charge.per_kw * peak_kw(sums, from, to) * in_ms(to - from) / in_ms(period);
  }
  return cost;
}

// The bill of a run that begins after its stragglers, and is cut off at its last submission.
std::optional<double> electricity_cost_of_window(const Record& record) {
  const Topology& topology = *record.scenario.topology;
  Sums sums{.end = last_submission(record.scenario)};
  const Millis since = end_of_stragglers(*record.scenario.workload.tasks);
  if (any_price(topology) && !price_is_known(record, since, sums.end)) return std::nullopt;
  for (std::size_t index = 1; index < record.history.stretches.size(); ++index) {
    const Stretch& stretch = record.history.stretches[index];
    if (stretch.to > sums.end) break;
    if (stretch.from < since) continue;
    for (const std::vector<Supply>& site : record.supplies) {
      if (stretch.from >= sums.end - quarter_hour) sums.last_900_s_j += site[index].grid_j;
      sums.cost += site[index].cost();
      sums.quarter_hours_j[round_down(stretch.from, quarter_hour)] += site[index].grid_j;
    }
  }
  return sums.cost + (topology.demand_charge ? demand_cost(sums, *topology.demand_charge, since, sums.end) : 0);
}

void add_site_figures(const Record& record, Row& row) {
  const auto any_site = [&](const auto& has) { return std::ranges::any_of(record.scenario.topology->sites, has); };
  const bool has_budget = any_site([](const Site& site) { return site.budget.fixed_w || site.budget.trace; });
  const bool has_plant = any_site([](const Site& site) { return !site.plants.empty(); });
  const bool has_losses = any_site([](const Site& site) { return site.battery && site.battery->efficiency < 1; });
  const auto supplies = std::views::join(record.supplies);
  const auto kwh = [&](double Supply::* energy_j) {
    return std::ranges::fold_left(std::views::transform(supplies, energy_j), 0.0, std::plus()) / j_per_kwh;
  };
  const double load_kwh = kwh(&Supply::load_j);
  const double highest_excess_w = std::ranges::max(std::views::transform(supplies, &Supply::over_budget_w));
  row.insert(row.end(), {{"over_budget_kwh", figure_if(has_budget, kwh(&Supply::over_budget_j))},
                         {"over_budget_max_kw", figure_if(has_budget, highest_excess_w / 1000)},
                         {"generated_kwh", figure_if(has_plant, kwh(&Supply::generated_j))},
                         {"exported_kwh", figure_if(has_plant, kwh(&Supply::exported_j))},
                         {"curtailed_kwh", figure_if(has_plant, kwh(&Supply::curtailed_j))},
                         {"onsite_share", figure_if(has_plant && load_kwh > 0, 1 - kwh(&Supply::grid_j) / load_kwh)},
                         {"battery_loss_kwh", figure_if(has_losses, kwh(&Supply::lost_j))}});
}

void forget_what_rests_on_unknown_plants(const Record& record, Row& row) {
  bool is_known = true;
  for (const Site& site : record.scenario.topology->sites) {
    for (const Plant& plant : site.plants) {
      Series moved = *plant.trace;
      for (Millis& time : moved.times) time += plant.trace_delay;
      is_known &= plant.peak_w == 0 || covers_run(moved, record);
    }
  }
  for (Cell& cell : row) {
    const auto is_named = [&](std::string_view part) { return cell.column.contains(part); };
    const bool is_of_load = cell.column == "host_energy_kwh" || is_named("over_budget");
    if (!is_known && !is_of_load && std::ranges::any_of(std::array{"_kw", "_kg", "cost", "onsite"}, is_named)) {
      cell.value = null_value;
    }
  }
}

}  // namespace

Rows job_rows(const Record& record) {
  const Scenario& scenario = record.scenario;
  const std::vector<Footprint> shares = footprints(record);
  const auto since_1970 = [&](std::optional<Millis> time) {
    return time ? Value(exactly(scenario.workload.time_zero + *time)) : null_value;
  };
  Rows rows;
  for (std::size_t task = 0; task < shares.size(); ++task) {
    const Task& spec = scenario.workload.tasks->tasks[task];
    const TaskState& state = record.history.samples.back().tasks[task];
    rows.push_back({{"task_id", whole(spec.id)},
                    {"task_name", std::string(spec.name)},
                    {"state", state.stage == Stage::completed ? "COMPLETED" : "TERMINATED"},
                    {"node_count", whole(spec.node_count)},
                    {"cores", whole(state.reserved_cores)},
                    {"submission_time", since_1970(spec.submission)},
                    {"ready_time", since_1970(state.ready)},
                    {"first_start_time", since_1970(state.first_start)},
                    {"start_time", since_1970(state.start)},
                    {"finish_time", since_1970(state.finish)},
                    {"attempts", whole(state.attempts)},
                    {"energy_j", as_double(shares[task].energy_j)}});
    if (scenario.exports.task_footprint) {
      rows.back().insert(rows.back().end(),
                         {{"carbon_operational_g", figure_if(carbon_is_known(record), shares[task].operational_g)},
                          {"carbon_embodied_g", as_double(shares[task].embodied_g)},
                          {"energy_cost", figure_if(price_is_known(record), shares[task].cost)}});
    }
    for (const LabelColumn& label : group_columns) {
      const std::optional<std::string_view> text = label.text_of(spec, *scenario.workload.tasks);
      if (scenario.has_groups()) rows.back().push_back({label.name, text ? Value(std::string(*text)) : null_value});
    }
  }
  return rows;
}

Row summary_row(const Record& record) {
  const Topology& topology = *record.scenario.topology;
  const Millis makespan = record.history.samples.back().time;
  const Sums sums = sums_of(record);
  const auto per_ms = [&](double amount) {
    return makespan > Millis{0} ? as_double(amount / in_ms(makespan)) : null_value;
  };
  const bool saves_power =
      std::ranges::any_of(topology.groups, [](const HostGroup& group) { return group.hardware.sleep.has_value(); });
  const double demand = topology.demand_charge ? demand_cost(sums, *topology.demand_charge, Millis{0}, makespan) : 0;
  const bool may_lose_work = record.scenario.scaling == Scaling::no_delay && sums.demanded_mhz_ms > 0;
  std::vector<double> recorded_waits_s;
  for (const Task& task : record.scenario.workload.tasks->tasks) {
    if (task.recorded_wait && is_measured(record.scenario, task))
      recorded_waits_s.push_back(in_seconds(*task.recorded_wait));
  }

  Row row{{"hosts", whole(topology.host_count())}, {"cores", whole(sums.cores)}};
  add_task_figures(record, row);
  row.insert(
      row.end(),
      {{"work_lost_share", as_double(may_lose_work ? 1 - sums.supplied_mhz_ms / sums.demanded_mhz_ms : 0)},
       {"cpu_utilization_mean", per_ms(sums.usage_mhz_ms / sums.capacity_mhz)},
       {"host_energy_kwh", as_double(sums.host_j / j_per_kwh)},
       {"grid_energy_kwh", as_double(sums.grid_j / j_per_kwh)},
       {"battery_charge_left_kwh", as_double(sums.charge_left_j / j_per_kwh)},
       {"peak_power_kw", figure_if(makespan > Millis{0}, peak_kw(sums, Millis{0}, makespan))},
       {"carbon_operational_kg", figure_if(carbon_is_known(record), sums.operational_g / 1000)},
       {"carbon_embodied_kg", as_double(sums.embodied_g / 1000)},
       {"carbon_total_kg", figure_if(carbon_is_known(record), (sums.operational_g + sums.embodied_g) / 1000)},
       {"recorded_wait_mean_s", mean_of(recorded_waits_s)},
       {"recorded_wait_p95_s", percentile(recorded_waits_s, 95)},
       {"energy_cost", figure_if(price_is_known(record), sums.cost)},
       {"demand_cost", figure_if(topology.demand_charge.has_value(), demand)},
       {"total_cost", figure_if(any_price(topology) ? price_is_known(record) : topology.demand_charge.has_value(),
                                sums.cost + demand)},
       {"host_boots", saves_power ? Value(whole(record.history.boots)) : null_value},
       {"host_off_share", saves_power ? per_ms(sums.off_ms / static_cast<double>(topology.host_count())) : null_value},
       {"accounted_s", as_double(in_seconds(makespan))},
       {"grid_energy_net_kwh", as_double(sums.grid_j / j_per_kwh - stored_worth(record, std::nullopt))},
       {"carbon_net_kg",
        figure_if(carbon_is_known(record),
                  (sums.operational_g + sums.embodied_g - stored_worth(record, Signal::carbon)) / 1000)},
       {"energy_cost_net", figure_if(price_is_known(record), sums.cost - stored_worth(record, Signal::price))},
       {"tasks_delayed_share", null_value},
       {"shift_mean_s", mean_of(holds_s(record))}});
  add_yearly_figures(record, electricity_cost_of_window(record), row);
  add_site_figures(record, row);
  forget_what_rests_on_unknown_plants(record, row);
  row.push_back({"tasks_unplaceable", whole(record.history.unplaceable)});
  for (std::size_t site = 0; site < topology.sites.size(); ++site) {
    const double highest_w = std::ranges::max(record.supplies[site], {}, &Supply::highest_grid_w).highest_grid_w;
    const bool is_overdrawn = highest_w > topology.sites[site].max_power_w.value_or(highest_w) + 1e-6;
    row.push_back({"overdrawn_w_", is_overdrawn ? as_float(highest_w) : null_value, static_cast<int>(site)});
  }
  return row;
}

}  // namespace rackcast::testing::plain

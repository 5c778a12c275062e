#include "plain/power_plans.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <map>

#include "base/units.hpp"
#include "plain/rates.hpp"
#include "plain/signals.hpp"

namespace rackcast::testing::plain {
namespace {

constexpr double unbounded = std::numeric_limits<double>::infinity();

double value_at(const World& world, const Series& trace, Millis time) {
  return Reading(trace, world.scenario.workload.time_zero, time).value();
}

double planned_budget_w(const World& world, const Site& site, Millis time) {
  return std::min(site.budget.fixed_w.value_or(unbounded),
                  site.budget.trace ? value_at(world, *site.budget.trace, time) : unbounded);
}

std::vector<Millis> changes_of_budget(const World& world, const Site& site) {
  std::vector<Millis> changes;
  if (!site.budget.trace) return changes;
  for (const Millis row : site.budget.trace->times) {
    const Millis time = row - world.scenario.workload.time_zero;
    if (time > Millis{0} && planned_budget_w(world, site, time) != planned_budget_w(world, site, time - one_ms)) {
      changes.push_back(time);
    }
  }
  return changes;
}

Demand expected_demand_on(const World& world, std::size_t task, const HostState& host) {
  const PowerEstimate estimate = power_rules_of(world.scenario.policy)->estimate;
  if (estimate == PowerEstimate::nameplate) return {unbounded, unbounded};
  const Profile& profile = world.specs[task].profile;
  Demand peak, work;
  for (std::size_t fragment = 0; fragment < profile.fragments().size(); ++fragment) {
    const Demand demand = on_host(profile.demand(fragment), world.specs[task], host);
    const Millis begin = fragment == 0 ? Millis{0} : profile.fragments()[fragment - 1].end;
    peak = {std::max(peak.cpu_mhz, demand.cpu_mhz), std::max(peak.gpu_mhz, demand.gpu_mhz)};
    work.cpu_mhz += demand.cpu_mhz * in_ms(profile.fragments()[fragment].end - begin);
    work.gpu_mhz += demand.gpu_mhz * in_ms(profile.fragments()[fragment].end - begin);
  }
  if (estimate == PowerEstimate::peak || profile.fragments().empty()) return peak;
  return {work.cpu_mhz / in_ms(profile.length()), work.gpu_mhz / in_ms(profile.length())};
}

double claim_on_host_w(const World& world, std::size_t task, const HostState& host) {
  const Hardware& hardware = host.hardware();
  const HostPower& power = host.group->power;
  const auto [x, y] = expected_demand_on(world, task, host);
  const double h =
      world.is_exclusive(task) ? 1 : world.specs[task].cpu_count / static_cast<double>(hardware.cpu.cores());
  const double n = world.own_gpus(task, host);
  double claim_w = 0;
  if (h > 0) {
    claim_w += h * (power_at(power.cpu, std::min(1.0, x / (h * hardware.cpu.capacity_mhz()))) - power_at(power.cpu, 0));
  }
  if (n > 0) {
    claim_w += n * (power_at(power.gpu, std::min(1.0, y / (n * hardware.gpu.device_mhz()))) - power_at(power.gpu, 0));
  }
  return std::max(claim_w, 0.0);
}

// The rows that a task sees from now until `horizon`, in millionths.
std::map<Millis, std::int64_t> forecast_rows(const World& world, const Series& trace, bool repeats_yesterday,
                                             Millis horizon) {
  const Millis lag = repeats_yesterday ? one_day : Millis{0};
  std::map<Millis, std::int64_t> rows{{world.now, std::llround(value_at(world, trace, world.now - lag) * 1e6)}};
  for (std::size_t row = 0; row < trace.times.size(); ++row) {
    const Millis time = trace.times[row] - world.scenario.workload.time_zero + lag;
    if (time > world.now && (!repeats_yesterday || time < world.now + one_day)) {
      rows[time] = std::llround(trace.values[row] * 1e6);
    }
  }
  for (const auto& [time, value] : std::map(rows)) {
    for (Millis again = time + one_day; repeats_yesterday && again <= horizon; again += one_day) rows[again] = value;
  }
  return rows;
}

}  // namespace

bool plans_for_budget(const World& world) {
  const BatchPolicy* batch = world.batch();
  if (batch != nullptr && batch->backfill != Backfill::none && batch->backfill != Backfill::easy) return false;
  const PowerRules* rules = power_rules_of(world.scenario.policy);
  return rules != nullptr && rules->estimate != PowerEstimate::off && world.topology.has_budget();
}

std::vector<Millis> budget_changes(const World& world) {
  std::vector<Millis> changes;
  if (!plans_for_budget(world)) return changes;
  for (const Site& site : world.topology.sites) {
    for (const Millis time : changes_of_budget(world, site)) changes.push_back(time);
  }
  return changes;
}

Claim claim_of(const World& world, std::size_t task, const Indices& chosen, Millis from, Millis to) {
  const Indices could_hold = world.hosts_that_could_hold_in(task, world.hosts[chosen.front()].group->cluster);
  double highest_w = 0;
  for (const std::size_t host : could_hold) {
    highest_w = std::max(highest_w, claim_on_host_w(world, task, world.hosts[host]));
  }
  return {world.site_of(could_hold.front()), world.specs[task].node_count * highest_w, from, to};
}

bool has_power(const World& world, const Claim& wanted, const std::vector<Claim>& others) {
  const Site& site = world.topology.sites[wanted.site];
  double base_w = 0;
  for (std::size_t host = site.hosts.first; host < site.hosts.end(); ++host) {
    const HostGroup& group = *world.hosts[host].group;
    base_w += power_at(group.power.cpu, 0) + group.hardware.gpu.devices * power_at(group.power.gpu, 0);
  }
  std::vector<Millis> times = changes_of_budget(world, site);
  times.push_back(wanted.from);
  for (const Claim& other : others) times.push_back(other.from);
  return std::ranges::all_of(times, [&](Millis time) {
    if (time < wanted.from || time >= wanted.to) return true;
    double load_w = base_w + wanted.power_w;
    for (const Claim& other : others) {
      if (other.site == wanted.site && other.from <= time && time < other.to) load_w += other.power_w;
    }
    return site.pue * load_w <= planned_budget_w(world, site, time) + 0.001;
  });
}

bool could_ever_have_power(const World& world, std::size_t task) {
  std::vector<Millis> times = budget_changes(world);
  times.push_back(world.now);
  for (std::size_t cluster = 0; cluster < world.topology.clusters.size(); ++cluster) {
    const Indices hosts = world.hosts_that_could_hold_in(task, cluster);
    for (const Millis time : times) {
      if (time < world.now || std::ssize(hosts) < world.specs[task].node_count) continue;
      if (has_power(world, claim_of(world, task, hosts, time, time + world.estimate(task)), {})) return true;
    }
  }
  return false;
}

Millis planned_start(const World& world, std::size_t task) {
  const StartShift* shift = start_shift_of(world.scenario.policy);
  const Task& spec = world.specs[task];
  const auto* slurm = std::get_if<SlurmPolicy>(&world.scenario.policy);
  const bool is_replayed =
      slurm != nullptr && slurm->replay_until > world.scenario.workload.own_time_zero() + spec.submission;
  if (shift == nullptr || is_replayed) return world.now;
  std::size_t cluster = 0;
  while (std::ssize(world.hosts_that_could_hold_in(task, cluster)) < spec.node_count) ++cluster;
  const Site& site = world.topology.sites[world.topology.clusters[cluster].site];
  const SharedSeries trace = shift->forecast_trace ? shift->forecast_trace : site.trace(shift->signal);
  if (!trace) return world.now;
  const Millis estimate = world.estimate(task);
  const Millis latest =
      spec.deferrable && spec.deadline != never ? spec.deadline - estimate : world.now + shift->max_delay;
  const auto rows = forecast_rows(world, *trace, !shift->forecast_trace && shift->forecast == ShiftForecast::yesterday,
                                  latest + estimate);
  std::optional<std::pair<Int128, Millis>> best;
  for (auto start = rows.begin(); start != rows.end() && (!best || start->first <= latest); ++start) {
    const Millis end = start->first + estimate;
    Int128 integral = 0;
    for (auto row = start; row != rows.end() && row->first < end; ++row) {
      const Millis row_end = std::next(row) == rows.end() ? end : std::min(std::next(row)->first, end);
      integral += Int128{row->second} * (row_end - row->first).count();
    }
    if (!best || integral < best->first) best = {integral, start->first};
  }
  return best->second;
}

}  // namespace rackcast::testing::plain

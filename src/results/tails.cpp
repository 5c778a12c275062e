#include "results/tails.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <string_view>
#include <tuple>

#include "base/text.hpp"
#include "grid/coverage.hpp"
#include "grid/grid.hpp"
#include "replay/host_replay.hpp"

namespace rackcast {
namespace {

// What the sites take from the grid in one tail. An amount is unset if a trace lacks the data for it.
struct TailTotals {
  SummaryValue grid_kwh;
  SummaryValue carbon_kg;
  SummaryValue cost;
};

TailTotals totals_of_tail(const IdleFleet& fleet, Millis time_zero, Millis end, Millis horizon) {
  if (!knows_generation(fleet.topology, time_zero, horizon)) return {};
  TailTotals totals{.grid_kwh = 0};
  if (knows_total(fleet.topology, Signal::carbon, time_zero, horizon)) totals.carbon_kg = 0;
  if (knows_total(fleet.topology, Signal::price, time_zero, horizon)) totals.cost = 0;
  for (std::size_t site = 0; site < fleet.hosts_power_w.size(); ++site) {
    const auto power = static_cast<Nanowatts>(std::round(fleet.hosts_power_w[site] * 1e9));
    const SitePower hosts = steady_power(power, horizon);
    const SiteSupply supply(fleet.topology.sites[site], hosts, time_zero, horizon);
    *totals.grid_kwh += in_joules(supply.energy_until(horizon) - supply.energy_until(end)) / joules_per_kwh;
    if (totals.carbon_kg)
      *totals.carbon_kg += (supply.carbon_g(end, horizon) + supply.plants_embodied_g(end, horizon)) / 1000;
    if (totals.cost) *totals.cost += supply.cost(end, horizon);
  }
  return totals;
}

// Returns false if the figure was known and the tail's amount is not.
bool add_to_net_figure(SummaryValue& figure, SummaryValue of_tail) {
  if (!figure) return true;
  figure = of_tail.transform([&](double amount) { return *figure + amount; });
  return figure.has_value();
}

std::string warning_of_short_traces(std::string_view figure, std::string_view trace, std::size_t runs) {
  return fmt(
      "{} is unknown for {}, whose {} trace has too few rows for the time until the horizon; add the missing "
      "rows, or set an earlier horizon",
      figure, count_of(runs, "run"), trace);
}

}  // namespace

IdleFleet idle_fleet_of(const Topology& topology) {
  IdleFleet fleet{.topology = {.sites = topology.sites}, .hosts_power_w = std::vector<double>(topology.sites.size())};
  for (Site& site : fleet.topology.sites) {
    site.battery.reset();
    site.budget = {};
  }
  for (const HostGroup& group : topology.groups) {
    const double power_w = group.hardware.sleep ? group.power.off_w : in_watts(idle_power_nw(group));
    fleet.hosts_power_w[topology.clusters[group.cluster].site] += power_w * group.hosts.count;
  }
  return fleet;
}

std::vector<std::string> add_tails(const StudyTails& tails, std::span<RunSummary* const> runs) {
  const std::size_t makespan = summary_column_index("makespan_s");
  const std::size_t accounted = summary_column_index("accounted_s");
  const std::size_t energy = summary_column_index("grid_energy_net_kwh");
  const std::size_t carbon = summary_column_index("carbon_net_kg");
  const std::size_t cost = summary_column_index("energy_cost_net");
  const std::size_t seeds = runs.size() / tails.fleet_of_scenario.size();
  const auto end_of = [&](std::size_t run) {
    return Millis{std::llround(runs[run]->figures[makespan].value() * 1000)};
  };
  std::map<std::uint32_t, Millis> latest_end_of_workload;
  for (std::size_t run = 0; run < runs.size(); ++run) {
    Millis& latest = latest_end_of_workload[tails.workload_of_scenario[run / seeds]];
    latest = std::max(latest, end_of(run));
  }
  // Runs that differ only in their batteries have one tail, and a long tail has thousands of trace rows.
  std::map<std::tuple<std::uint32_t, Millis, Millis, Millis>, TailTotals> known_tails;
  std::size_t outlasting = 0;
  std::size_t without_generation = 0;
  std::size_t without_carbon = 0;
  std::size_t without_cost = 0;
  for (std::size_t run = 0; run < runs.size(); ++run) {
    RunSummary& summary = *runs[run];
    const Millis end = end_of(run);
    const Millis horizon = tails.horizon.value_or(latest_end_of_workload[tails.workload_of_scenario[run / seeds]]);
    outlasting += end > horizon ? 1 : 0;
    if (end >= horizon) continue;
    const std::uint32_t fleet = tails.fleet_of_scenario[run / seeds];
    const auto [known, is_new] = known_tails.try_emplace({fleet, summary.time_zero, end, horizon});
    if (is_new) known->second = totals_of_tail(tails.fleets[fleet], summary.time_zero, end, horizon);
    const TailTotals& tail = known->second;
    const double embodied_kg = summary.embodied_g_per_ms * in_ms(horizon - end) / 1000;
    const SummaryValue carbon_kg = tail.carbon_kg.transform([&](double kg) { return kg + embodied_kg; });
    summary.figures[accounted] = in_seconds(horizon);
    if (!add_to_net_figure(summary.figures[energy], tail.grid_kwh)) {
      ++without_generation;
      summary.figures[carbon] = summary.figures[cost] = std::nullopt;
    }
    without_carbon += add_to_net_figure(summary.figures[carbon], carbon_kg) ? 0 : 1;
    without_cost += add_to_net_figure(summary.figures[cost], tail.cost) ? 0 : 1;
  }
  std::vector<std::string> warnings;
  if (outlasting > 0) {
    warnings.push_back(fmt("the horizon of {} s is before the end of {}, whose net figures cover a longer span",
                           in_seconds(tails.horizon.value()), count_of(outlasting, "run")));
  }
  if (without_generation > 0)
    warnings.push_back(warning_of_short_traces("each net figure", "plant's", without_generation));
  if (without_carbon > 0) warnings.push_back(warning_of_short_traces("carbon_net_kg", "carbon", without_carbon));
  if (without_cost > 0) warnings.push_back(warning_of_short_traces("energy_cost_net", "price", without_cost));
  return warnings;
}

}  // namespace rackcast

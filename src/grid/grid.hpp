#pragma once

#include <optional>
#include <span>
#include <vector>

#include "grid/battery.hpp"
#include "grid/budget_meter.hpp"
#include "grid/generation.hpp"
#include "grid/site_flows.hpp"
#include "grid/site_load.hpp"
#include "model/topology.hpp"

// A site's power passes through a chain, in which no link affects an earlier one:
//
//   load         The hosts' power times the PUE (`SiteLoad`). A budget is measured here (`BudgetMeter`).
//   generation   The plants cover some of the load, or leave a surplus (`Generation`).
//   battery      It takes in or gives out some of what remains (`SiteFlows`, or the shortcut `BatteryCourse`).
//   meter        The rest comes from the grid, with its carbon and its price, or is exported (`SiteSupply`).

namespace rackcast {

// Whether the site's flows depend on its load at each moment. Otherwise the load's energy at the breakpoints will do,
// because the site has no plant, and its battery carries all of the load or none and loses nothing.
[[nodiscard]] bool is_netted_at_each_step(const Site& site);

// Whether a `SiteSupply` and its `overdrawn_power_w` will go through all steps of the hosts' power.
[[nodiscard]] bool needs_every_step(const Site& site, const SitePower& hosts, Millis time_zero, Millis end);

// What the net figures credit for the change of a battery's charge over a run.
//
// A loss of charge counts at the run's mean intensity and price. So does a gain, but only up to the energy that the
// battery delivered in the run, since nothing shows that it would ever deliver more. The rest of a gain counts at what
// the site took from the grid for it, so that a battery which only charges neither saves nor costs anything.
//
// For example, a battery takes 10 kWh at 100 g/kWh and delivers 2 kWh, and the mean is 300 g/kWh. Of its gain of 8 kWh,
// 2 count at 300 g/kWh and 6 at 100 g/kWh.
struct StoredWorth {
  double grid_kwh = 0;
  double carbon_g = 0;
  double cost = 0;
};

// What one site takes from the grid, and what that emits and costs. Every time that is passed in must be
// one of the breakpoints of `SitePower`.
class SiteSupply {
 public:
  SiteSupply(const Site& site, const SitePower& hosts, Millis time_zero, Millis end);

  [[nodiscard]] const Site& site() const { return *site_; }
  [[nodiscard]] const SiteLoad& load() const { return load_; }
  [[nodiscard]] const std::optional<BudgetMeter>& budget() const { return budget_; }
  [[nodiscard]] Picojoules over_budget_until(Millis time) const { return budget_ ? budget_->excess_until(time) : 0; }

  [[nodiscard]] Picojoules generated_until(Millis time) const { return generation_.energy_until(time); }
  [[nodiscard]] double plants_embodied_g(Millis from, Millis to) const { return generation_.embodied_g(from, to); }

  // A site without a battery reads like one with an empty, idle battery.
  [[nodiscard]] BatteryReading battery_before(Millis time) const;
  [[nodiscard]] Nanowatts battery_output_before(Millis time) const;

  [[nodiscard]] Picojoules exported_until(Millis time) const { return flows_ ? flows_->read(time).energy.exported : 0; }
  [[nodiscard]] Picojoules curtailed_until(Millis time) const {
    return flows_ ? flows_->read(time).energy.curtailed : 0;
  }
  // These two are what comes from the grid. Exports are not taken off.
  [[nodiscard]] Picojoules energy_until(Millis time) const;
  [[nodiscard]] Nanowatts power_before(Millis time) const;
  // The carbon intensity in g/kWh. At time zero it is that of the row in which the run begins.
  [[nodiscard]] double intensity_before(Millis time) const;
  [[nodiscard]] double carbon_g(Millis from, Millis to) const;
  // What the energy from the grid costs, less what the exports earn.
  [[nodiscard]] double cost(Millis from, Millis to) const;

  // It is all 0 for a site without a battery.
  [[nodiscard]] StoredWorth stored_worth() const;

  // The highest power from the grid in watts, if that is above the site's `maxPower`.
  [[nodiscard]] std::optional<double> overdrawn_power_w() const;

 private:
  using Meter = Picojoules (SiteSupply::*)(Millis) const;

  // The energy that `meter` counts between two times, each kWh weighted with the signal's tariff of its time.
  template <Meter meter>
  [[nodiscard]] double total(Signal signal, Millis from, Millis to) const;
  [[nodiscard]] Picojoules intake_from_grid_until(Millis time) const;
  // The carbon intensity or the price, as a mean over the time of the run.
  [[nodiscard]] double mean_tariff(Signal signal) const;
  [[nodiscard]] Nanowatts highest_power_by_spans() const;

  const Site* site_;
  SiteLoad load_;
  Millis time_zero_;
  Millis end_;
  std::optional<BudgetMeter> budget_;
  Generation generation_;
  // A site has at most one of these two.
  std::optional<SiteFlows> flows_;
  std::optional<BatteryCourse> battery_;
};

// What a utility meters: the mean power of all sites together in quarter hours.
struct MeteredPeaks {
  std::optional<double> peak_kw;  // Unset for a run that takes no time.
  std::optional<double> demand_cost;
};

// The mean power of all sites in the last quarter hour of a run, or in all of a shorter run. It stands in for what is
// left after the last whole quarter hour, since a mean over a few seconds is no peak that a utility would see. `end` is
// above 0.
[[nodiscard]] double closing_power_kw(std::span<const SiteSupply> sites, Millis end);

// The highest mean power of the quarter hours that begin in [from, to), of a run that ends at `end`. Quarter hours
// count from time zero. It is unset if none begins there.
[[nodiscard]] std::optional<double> peak_power_kw(std::span<const SiteSupply> sites, Millis from, Millis to,
                                                  Millis end);

// The billing periods begin at `from`.
[[nodiscard]] MeteredPeaks meter_peaks(std::span<const SiteSupply> sites, const std::optional<DemandCharge>& charge,
                                       Millis from, Millis end);

// Adds the traces of all sites to `traces`, unless they are there already.
void collect_traces(const Topology& topology, std::vector<SharedSeries>& traces);

}  // namespace rackcast

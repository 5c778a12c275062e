#pragma once

#include <optional>
#include <span>
#include <vector>

#include "grid/battery.hpp"
#include "grid/site_load.hpp"
#include "model/topology.hpp"

namespace rackcast {

// What one site takes from the grid, and what that emits and costs. Every time that is passed in must be
// one of the breakpoints of `SitePower`.
class SiteSupply {
 public:
  SiteSupply(const Site& site, const SitePower& hosts, Millis time_zero, Millis end);

  [[nodiscard]] const Site& site() const { return *site_; }
  [[nodiscard]] const SiteLoad& load() const { return load_; }
  [[nodiscard]] const std::optional<BatteryCourse>& battery() const { return battery_; }

  [[nodiscard]] Picojoules energy_until(Millis time) const;
  [[nodiscard]] Nanowatts power_before(Millis time) const;
  // The carbon intensity in g/kWh. At time zero it is that of the row in which the run begins.
  [[nodiscard]] double intensity_before(Millis time) const;
  [[nodiscard]] double carbon_g(Millis from, Millis to) const { return total(Signal::carbon, from, to); }
  [[nodiscard]] double cost(Millis from, Millis to) const { return total(Signal::price, from, to); }

  // The battery's charge at the end less its first charge. It is 0 for a site without a battery.
  [[nodiscard]] double stored_kwh() const;
  // The carbon intensity or the price, as a mean over the time of the run.
  [[nodiscard]] double mean_tariff(Signal signal) const;

  // The highest power from the grid in watts, if that is above the site's `maxPower`.
  [[nodiscard]] std::optional<double> overdrawn_power_w() const;

 private:
  // The energy from the grid between two times, each kWh weighted with the signal's tariff of its time.
  [[nodiscard]] double total(Signal signal, Millis from, Millis to) const;

  const Site* site_;
  SiteLoad load_;
  Millis time_zero_;
  Millis end_;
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

[[nodiscard]] MeteredPeaks meter_peaks(std::span<const SiteSupply> sites, const std::optional<DemandCharge>& charge,
                                       Millis end);

// Adds the traces of all sites to `traces`, unless they are there already.
void collect_traces(const Topology& topology, std::vector<SharedSeries>& traces);

}  // namespace rackcast

#pragma once

#include <optional>
#include <span>
#include <vector>

#include "grid/battery.hpp"
#include "grid/site_load.hpp"
#include "model/topology.hpp"

namespace rackcast {

// What one site takes from the grid, and what that emits and costs. Times must be cuts.
class SiteSupply {
 public:
  SiteSupply(const Site& site, const SitePower& hosts, Millis time_zero, Millis end);

  [[nodiscard]] const Site& site() const { return *site_; }
  [[nodiscard]] const SiteLoad& load() const { return load_; }
  [[nodiscard]] const std::optional<BatteryCourse>& battery() const { return battery_; }

  [[nodiscard]] Picojoules energy_until(Millis cut) const;
  [[nodiscard]] Nanowatts power_before(Millis cut) const;
  // In g/kWh; at time zero, that of the first row.
  [[nodiscard]] double intensity_before(Millis cut) const;
  [[nodiscard]] double carbon_g(Millis from, Millis to) const { return weighted_kwh(site_->carbon, from, to); }
  [[nodiscard]] double cost(Millis from, Millis to) const;

  // The highest power from the grid in watts, if that is above the site's `maxPower`.
  [[nodiscard]] std::optional<double> overdrawn_power_w() const;

 private:
  // The sum over the trace's rows of their value times their energy.
  [[nodiscard]] double weighted_kwh(const SharedSeries& series, Millis from, Millis to) const;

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

[[nodiscard]] MeteredPeaks meter_peaks(std::span<const SiteSupply> sites, const std::optional<DemandCharge>& charge,
                                       Millis end);

// The carbon and price traces of all sites, each once.
void collect_traces(const Topology& topology, std::vector<SharedSeries>& traces);

}  // namespace rackcast

#include "plain/supply.hpp"

#include <algorithm>
#include <limits>

#include "plain/signals.hpp"

namespace rackcast::testing::plain {
namespace {

class PlainBattery {
 public:
  PlainBattery(const Site& site, Millis time_zero)
      : battery_(*site.battery),
        trace_(battery_.policy.signal == Signal::carbon ? site.carbon.get() : site.price.get()),
        surcharge_(battery_.policy.signal == Signal::price ? site.flat_price_per_kwh.value_or(0) : 0),
        time_zero_(time_zero),
        charge_j_(battery_.initial_charge_j) {}

  void serve(const Stretch& stretch, double load_w, Supply& supply) {
    if (trace_ != nullptr) {
      const Reading reading(*trace_, time_zero_, stretch.from);
      if (reading.row_begins && reading.row > 0 && reading.value() != reading.values[reading.row - 1]) {
        must_choose_ = true;
      }
    }
    double rest_ms = stretch.length_ms();
    do {
      if (must_choose_) choose(stretch.from);
      supply.delivered_w = state_ == "DISCHARGING" ? load_w : 0;
      const double charging_w = state_ == "CHARGING" ? battery_.charging_w : 0;
      supply.grid_w = load_w - supply.delivered_w + charging_w;

      double limit_ms = std::numeric_limits<double>::infinity();
      if (charging_w > 0) limit_ms = (battery_.capacity_j - charge_j_) * 1000 / charging_w;
      if (supply.delivered_w > 0) limit_ms = charge_j_ * 1000 / supply.delivered_w;
      const double span_ms = limit_ms < rest_ms - tolerance_ms ? limit_ms : rest_ms;
      must_choose_ = limit_ms <= rest_ms + tolerance_ms;

      if (span_ms > tolerance_ms) supply.highest_grid_w = std::max(supply.highest_grid_w, supply.grid_w);
      supply.grid_j += supply.grid_w * span_ms / 1000;
      supply.delivered_j += supply.delivered_w * span_ms / 1000;
      charge_j_ += (charging_w - supply.delivered_w) * span_ms / 1000;
      if (must_choose_) charge_j_ = charging_w > 0 ? battery_.capacity_j : 0;
      rest_ms -= span_ms;
    } while (rest_ms > 0);
    supply.charge_j = charge_j_;
    supply.battery_state = state_;
  }

 private:
  void choose(Millis now) {
    const BatteryPolicy& policy = battery_.policy;
    double value = surcharge_;
    double mean = policy.threshold;
    double previous = 0;
    if (trace_ != nullptr) {
      std::vector<double> list{policy.threshold};
      for (const double seen : Reading(*trace_, time_zero_, now).values_so_far()) list.push_back(seen + surcharge_);
      value = list.back();
      mean = trailing_mean(list, policy.window_rows);
      previous = list[list.size() - 2];
    }
    const double pivot = policy.rule == BatteryRule::single ? policy.threshold : mean;
    bool discharges = value >= pivot;
    bool charges = value < pivot && (policy.rule != BatteryRule::running_mean_plus || value >= previous);
    if (policy.rule == BatteryRule::double_threshold) {
      discharges = value > policy.upper_threshold;
      charges = value < policy.lower_threshold;
    }
    state_ = "IDLE";
    if (charges && charge_j_ < battery_.capacity_j) state_ = "CHARGING";
    if (discharges && charge_j_ > 0) state_ = "DISCHARGING";
  }

  const Battery& battery_;
  const Series* trace_;
  double surcharge_;
  Millis time_zero_;
  double charge_j_;
  std::string_view state_;
  bool must_choose_ = true;
};

std::vector<Supply> site_supplies(const Site& site, Millis time_zero, const History& history) {
  std::optional<PlainBattery> battery;
  if (site.battery) battery.emplace(site, time_zero);
  std::vector<Supply> supplies;
  for (const Stretch& stretch : history.stretches) {
    const auto value_of = [&](const SharedSeries& trace) {
      return trace ? Reading(*trace, time_zero, stretch.from).value() : 0;
    };
    Supply supply{.intensity_g_per_kwh = value_of(site.carbon),
                  .price_per_kwh = value_of(site.price) + site.flat_price_per_kwh.value_or(0)};
    double load_w = 0;
    for (std::size_t host = site.hosts.first; host < site.hosts.end(); ++host) {
      load_w += site.pue * stretch.rates.hosts[host].power_w;
    }
    if (battery) {
      battery->serve(stretch, load_w, supply);
    } else {
      supply.grid_w = load_w;
      supply.highest_grid_w = stretch.length_ms() > 0 ? load_w : 0;
      supply.grid_j = load_w * stretch.length_ms() / 1000;
    }
    supplies.push_back(supply);
  }
  return supplies;
}

}  // namespace

Supplies supplies_of(const Scenario& scenario, const History& history) {
  Supplies supplies;
  for (const Site& site : scenario.topology->sites) {
    supplies.push_back(site_supplies(site, scenario.workload.time_zero, history));
  }
  return supplies;
}

}  // namespace rackcast::testing::plain

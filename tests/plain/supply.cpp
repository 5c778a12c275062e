#include "plain/supply.hpp"

#include <algorithm>
#include <limits>

#include "plain/signals.hpp"

namespace rackcast::testing::plain {
namespace {

// Books a time in which the site needs `rest_w` beyond what its plants and its battery give.
void meter(const Site& site, double rest_w, double span_ms, Supply& supply) {
  const double surplus_w = std::max(-rest_w, 0.0);
  const double exported_w = std::min(surplus_w, site.export_limit_w.value_or(surplus_w));
  supply.grid_w = std::max(rest_w, 0.0);
  if (span_ms > tolerance_ms) supply.highest_grid_w = std::max(supply.highest_grid_w, supply.grid_w);
  supply.grid_j += supply.grid_w * span_ms / 1000;
  supply.exported_j += exported_w * span_ms / 1000;
  supply.curtailed_j += (surplus_w - exported_w) * span_ms / 1000;
}

class PlainBattery {
 public:
  PlainBattery(const Site& site, Millis time_zero)
      : site_(site),
        battery_(*site.battery),
        trace_(battery_.policy.signal == Signal::carbon ? site.carbon.get() : site.price.get()),
        surcharge_(battery_.policy.signal == Signal::price ? site.flat_price_per_kwh.value_or(0) : 0),
        time_zero_(time_zero),
        charge_j_(battery_.initial_charge_j) {}

  void serve(const Stretch& stretch, double net_load_w, Supply& supply) {
    if (trace_ != nullptr) {
      const Reading reading(*trace_, time_zero_, stretch.from);
      if (reading.row_begins && reading.row > 0 && reading.value() != reading.values[reading.row - 1]) {
        must_choose_ = true;
      }
    }
    double rest_ms = stretch.length_ms();
    do {
      const double wanted_w = wanted_power_w(stretch.from, net_load_w);
      const bool takes = wanted_w > 1e-6 && charge_j_ < battery_.capacity_j;
      const bool gives = wanted_w < -1e-6 && charge_j_ > 0;
      const double intake_w = takes ? std::min(wanted_w, battery_.charging_w) : 0;
      const double charging_w = battery_.efficiency * intake_w;
      supply.delivered_w = gives ? std::min(-wanted_w, battery_.discharging_w.value_or(-wanted_w)) : 0;
      if (!battery_.policy.follows_trace()) {
        state_ = supply.delivered_w > 0 ? "DISCHARGING" : "IDLE";
        if (intake_w > 0) state_ = "CHARGING";
      }

      double limit_ms = std::numeric_limits<double>::infinity();
      if (charging_w > 0) limit_ms = (battery_.capacity_j - charge_j_) * 1000 / charging_w;
      if (supply.delivered_w > 0) limit_ms = charge_j_ * 1000 / supply.delivered_w;
      const double span_ms = limit_ms < rest_ms - tolerance_ms ? limit_ms : rest_ms;
      must_choose_ = limit_ms <= rest_ms + tolerance_ms;

      meter(site_, net_load_w + intake_w - supply.delivered_w, span_ms, supply);
      supply.stored_j += charging_w * span_ms / 1000;
      supply.intake_from_grid_j += std::min(intake_w, supply.grid_w) * span_ms / 1000;
      supply.lost_j += (intake_w - charging_w) * span_ms / 1000;
      supply.delivered_j += supply.delivered_w * span_ms / 1000;
      charge_j_ += (charging_w - supply.delivered_w) * span_ms / 1000;
      if (must_choose_) charge_j_ = charging_w > 0 ? battery_.capacity_j : 0;
      rest_ms -= span_ms;
    } while (rest_ms > 0);
    supply.charge_j = charge_j_;
    supply.battery_state = state_;
  }

 private:
  // Into the battery if it is positive.
  double wanted_power_w(Millis now, double net_load_w) {
    if (battery_.policy.rule == BatteryRule::self_consumption) return -net_load_w;
    if (battery_.policy.rule == BatteryRule::peak_shaving) return battery_.policy.peak_w - net_load_w;
    if (must_choose_) choose(now);
    if (state_ == "CHARGING") return battery_.charging_w;
    return state_ == "DISCHARGING" ? -std::max(net_load_w, 0.0) : 0;
  }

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

  const Site& site_;
  const Battery& battery_;
  const Series* trace_;
  double surcharge_;
  Millis time_zero_;
  double charge_j_;
  std::string_view state_;
  bool must_choose_ = true;
};

// Returns the power of all plants.
double generate(const Site& site, Millis time_zero, const Stretch& stretch, Supply& supply) {
  double generated_w = 0;
  for (const Plant& plant : site.plants) {
    const double plant_w = plant.peak_w * Reading(*plant.trace, time_zero - plant.trace_delay, stretch.from).value();
    generated_w += plant_w;
    supply.plants_embodied_g += plant.carbon_g_per_kwh * plant_w * stretch.length_ms() / 3.6e9;
  }
  supply.generated_j = generated_w * stretch.length_ms() / 1000;
  return generated_w;
}

void hold_against_budget(const Site& site, Millis time_zero, const Stretch& stretch, double load_w, Supply& supply) {
  supply.budget_w = site.budget.fixed_w;
  if (site.budget.trace) {
    const double traced_w = Reading(*site.budget.trace, time_zero, stretch.from).value();
    supply.budget_w = std::min(traced_w, supply.budget_w.value_or(traced_w));
  }
  if (!supply.budget_w || load_w - *supply.budget_w <= 0.001 || stretch.length_ms() == 0) return;
  supply.over_budget_w = load_w - *supply.budget_w;
  supply.over_budget_j = supply.over_budget_w * stretch.length_ms() / 1000;
}

std::vector<Supply> site_supplies(const Site& site, Millis time_zero, const History& history) {
  std::optional<PlainBattery> battery;
  if (site.battery) battery.emplace(site, time_zero);
  std::vector<Supply> supplies;
  for (const Stretch& stretch : history.stretches) {
    const auto value_of = [&](const SharedSeries& trace) {
      return trace ? Reading(*trace, time_zero, stretch.from).value() : 0;
    };
    Supply supply{.intensity_g_per_kwh = value_of(site.carbon),
                  .price_per_kwh = value_of(site.price) + site.flat_price_per_kwh.value_or(0),
                  .export_price_per_kwh = site.export_price_per_kwh};
    double load_w = 0;
    for (std::size_t host = site.hosts.first; host < site.hosts.end(); ++host) {
      load_w += site.pue * stretch.rates.hosts[host].power_w;
    }
    supply.load_j = load_w * stretch.length_ms() / 1000;
    hold_against_budget(site, time_zero, stretch, load_w, supply);
    const double net_load_w = load_w - generate(site, time_zero, stretch, supply);
    if (battery) {
      battery->serve(stretch, net_load_w, supply);
    } else {
      meter(site, net_load_w, stretch.length_ms(), supply);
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

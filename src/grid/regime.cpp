#include "grid/regime.hpp"

#include <algorithm>

namespace rackcast {
namespace {

// A battery rests if it is asked for less than this microwatt, so that the rounding of a load never sets it going.
constexpr LinearPower negligible_power{1000};

// Compares powers at one load, and keeps the range of loads at which all its answers would be the same.
class LoadComparer {
 public:
  explicit LoadComparer(Nanowatts load) : load_(load) {}

  [[nodiscard]] Nanowatts least_load() const { return least_; }
  [[nodiscard]] Nanowatts most_load() const { return most_; }

  // A load is rounded down to a nanowatt. So where a power is 0 at that load, it truly is 0 or has the sign of its
  // slope.
  bool is_positive(const LinearPower& power) {
    if (power.slope == 0) return power.offset > 0;
    const Nanowatts turning_load = -power.slope * power.offset;
    if (load_ >= turning_load) {
      least_ = std::max(least_, turning_load);
    } else {
      most_ = std::min(most_, turning_load - 1);
    }
    return (load_ >= turning_load) == (power.slope > 0);
  }

  LinearPower at_most(const LinearPower& power, std::optional<Nanowatts> limit) {
    if (!limit) return power;
    return *limit == 0 || is_positive(power - LinearPower{*limit}) ? LinearPower{*limit} : power;
  }

 private:
  static constexpr Nanowatts beyond_any_load = Nanowatts{1} << 120U;

  Nanowatts load_;
  Nanowatts least_ = -beyond_any_load;
  Nanowatts most_ = beyond_any_load;
};

}  // namespace

FlowRules::FlowRules(const Site& site) : most_export_(site.export_limit_w.transform(site_nanowatts)) {
  if (!site.battery) return;
  const Battery& battery = *site.battery;
  initial_charge_ = nearest_amount(battery.initial_charge_j * 1e12);
  capacity_ = nearest_amount(battery.capacity_j * 1e12);
  efficiency_ = battery.efficiency;
  most_intake_ = site_nanowatts(battery.charging_w);
  most_output_ = battery.discharging_w.transform(site_nanowatts);
  if (battery.policy.rule == BatteryRule::peak_shaving) grid_target_ = site_nanowatts(battery.policy.peak_w);
}

Picojoules FlowRules::stored_part(Picojoules intake) const {
  return efficiency_ == 1 ? intake : std::min(nearest_amount(to_double(intake) * efficiency_), intake);
}

Picojoules FlowRules::intake_until_full(Picojoules charge) const {
  const Picojoules room = capacity_ - charge;
  return efficiency_ == 1 ? room : nearest_amount(to_double(room) / efficiency_);
}

Regime FlowRules::regime_at(Nanowatts load, Nanowatts generation, Picojoules charge,
                            std::optional<BatteryState> chosen) const {
  using enum BatteryState;
  LoadComparer compare(load);
  Flows<LinearPower> flows;
  const LinearPower net_load{-generation, 1};

  const LinearPower wanted = chosen == charging ? LinearPower{most_intake_} : LinearPower{grid_target_} - net_load;
  const bool may_charge = charge < capacity_ && chosen.value_or(charging) == charging;
  const bool may_discharge = charge > 0 && chosen.value_or(discharging) == discharging;
  if (may_charge && compare.is_positive(wanted - negligible_power)) {
    flows.intake = compare.at_most(wanted, most_intake_);
  } else if (may_discharge && compare.is_positive(-wanted - negligible_power)) {
    flows.output = compare.at_most(-wanted, most_output_);
  }

  const LinearPower rest = net_load + flows.intake - flows.output;
  if (compare.is_positive(rest)) {
    flows.grid = rest;
    if (!flows.intake.is_zero()) flows.intake_from_grid = compare.is_positive(net_load) ? flows.intake : rest;
  } else {
    flows.exported = compare.at_most(-rest, most_export_);
    flows.curtailed = -rest - flows.exported;
  }

  BatteryState state = flows.intake.is_zero() ? idle : charging;
  if (!flows.output.is_zero()) state = discharging;
  return {flows, chosen.value_or(state), compare.least_load(), compare.most_load()};
}

}  // namespace rackcast

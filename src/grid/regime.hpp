#pragma once

#include <optional>

#include "grid/battery_policy.hpp"
#include "grid/site_load.hpp"
#include "model/topology.hpp"

// While the generation stays as it is and the battery is neither filled nor emptied, every flow of a site depends on
// the load alone. Within a range of loads it does so in one of three ways: it is constant, it rises with the load watt
// for watt, or it falls so. Such a range, with its flows, is a *regime*.
//
// For example, plants give 5 kW, and a `selfConsumption` battery that is half full takes at most 3 kW:
//
//   load L        intake   output   exported   from the grid
//   below 2 kW    3 kW     0        2 kW − L   0
//   2 to 5 kW     5 kW − L 0        0          0
//   above 5 kW    0        L − 5 kW 0          0
//
// As long as the load stays in one regime, the energy of each flow follows from the energy of the load, however many
// steps that has.

namespace rackcast {

// The power `offset` + `slope` × load.
struct LinearPower {
  Nanowatts offset = 0;
  int slope = 0;  // It is −1, 0 or 1.

  [[nodiscard]] bool is_zero() const { return offset == 0 && slope == 0; }
  [[nodiscard]] Nanowatts at(Nanowatts load) const { return offset + (slope * load); }
  [[nodiscard]] Picojoules energy_between(const ExactTime& from, const ExactTime& to) const {
    Picojoules energy = (offset * (to.time - from.time).count()) + (slope * (to.load - from.load));
    if (to.fraction_ms != from.fraction_ms) {
      energy += nearest_amount(to_double(offset) * (to.fraction_ms - from.fraction_ms));
    }
    return energy;
  }

  LinearPower operator-() const { return {-offset, -slope}; }
  LinearPower operator+(const LinearPower& other) const { return {offset + other.offset, slope + other.slope}; }
  LinearPower operator-(const LinearPower& other) const { return *this + -other; }
};

// Where a site's power comes from and goes to, besides its load and its plants. None is ever negative.
template <class Amount>
struct Flows {
  Amount grid{};
  Amount exported{};
  Amount curtailed{};
  Amount intake{};  // Of the battery, before its losses.
  Amount output{};
  Amount intake_from_grid{};  // The part of the intake that no surplus of the plants covers.
};

struct Regime {
  Flows<LinearPower> flows;
  BatteryState state = BatteryState::idle;
  Nanowatts least_load = 0;
  Nanowatts most_load = 0;
};

// A site's settings in whole nanowatts and picojoules, and the rules by which they divide its power.
class FlowRules {
 public:
  explicit FlowRules(const Site& site);

  [[nodiscard]] Picojoules initial_charge() const { return initial_charge_; }
  [[nodiscard]] Picojoules capacity() const { return capacity_; }
  // What remains of an intake after the losses.
  [[nodiscard]] Picojoules stored_part(Picojoules intake) const;
  [[nodiscard]] Picojoules intake_until_full(Picojoules charge) const;

  // The regime in which `load` lies. `chosen` is the state of a battery whose policy follows a trace.
  [[nodiscard]] Regime regime_at(Nanowatts load, Nanowatts generation, Picojoules charge,
                                 std::optional<BatteryState> chosen) const;

 private:
  Picojoules initial_charge_ = 0;
  Picojoules capacity_ = 0;
  double efficiency_ = 1;
  Nanowatts most_intake_ = 0;
  std::optional<Nanowatts> most_output_;
  Nanowatts grid_target_ = 0;  // The grid power at which a battery that follows no trace tries to hold the site.
  std::optional<Nanowatts> most_export_;
};

}  // namespace rackcast

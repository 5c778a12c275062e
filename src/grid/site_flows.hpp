#pragma once

#include <vector>

#include "grid/generation.hpp"
#include "grid/regime.hpp"
#include "model/time_index.hpp"

namespace rackcast {

// The flows of a site through a run, with load, generation and battery netted at each moment. They are worked out once,
// from every step of the load; reading them at a breakpoint changes nothing.
class SiteFlows {
 public:
  // The rates just before some time, and the totals from time zero until then.
  struct Reading {
    Flows<Nanowatts> power;
    Flows<Picojoules> energy;
    BatteryReading battery;
  };

  SiteFlows(const Site& site, const SiteLoad& load, const Generation& generation, Millis time_zero, Millis end);

  [[nodiscard]] Reading read(Millis time) const;
  // It gives what `read` does, for less work.
  [[nodiscard]] Picojoules grid_energy_until(Millis time) const;
  [[nodiscard]] Nanowatts highest_grid_power() const { return highest_grid_power_; }

 private:
  class Walker;

  struct Totals {
    Flows<Picojoules> energy;
    Picojoules charge = 0;
  };

  // A stretch of time in one regime. Readings later than `after` see it.
  struct Piece {
    Millis after;
    double fraction_ms;  // It begins this much later than `after`.
    Picojoules load_at_begin;
    Totals at_begin;
    Flows<LinearPower> flows;
    BatteryState state;

    [[nodiscard]] ExactTime begin() const { return {after, fraction_ms, load_at_begin}; }
  };

  [[nodiscard]] const Piece& piece_before(Millis time) const;
  [[nodiscard]] Totals totals_at(const Piece& piece, const ExactTime& time) const;

  SiteLoad load_;
  FlowRules rules_;
  std::vector<Piece> pieces_;  // The first and the last have no length.
  TimeIndex index_;
  Nanowatts highest_grid_power_ = 0;
};

}  // namespace rackcast

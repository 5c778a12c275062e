#pragma once

#include <cstddef>
#include <vector>

#include "grid/battery_policy.hpp"
#include "grid/site_load.hpp"
#include "model/time_index.hpp"
#include "model/topology.hpp"

namespace rackcast {

// The course through a run of a battery that carries either all of its site's load or none. It is worked out once, from
// the rows of its trace; reading it at a breakpoint changes nothing. `SiteFlows` gives the same for any battery, but
// needs every step of the load.
class BatteryCourse {
 public:
  // A stretch of time in one state. A discharging phase may run empty and be idle for the rest of its trace row, since
  // the exact time of that is needed only if the battery then charges.
  struct Phase {
    Millis after;        // Readings later than this time see the phase.
    double fraction_ms;  // The phase begins this much later than `after`.
    BatteryReading at_begin;
    Picojoules load_at_begin = 0;
  };

  BatteryCourse(const Site& site, const SiteLoad& load, Millis time_zero, Millis end);

  [[nodiscard]] BatteryReading read(Millis time) const;
  [[nodiscard]] Picojoules grid_energy_until(Millis time) const;
  // The highest power from the grid while the load is as in `steps`, which hold until `to`.
  [[nodiscard]] Nanowatts highest_grid_power(const std::vector<PowerStep>& steps, Millis to) const;
  [[nodiscard]] Nanowatts charging_power() const { return charging_; }

 private:
  class Planner;

  [[nodiscard]] std::size_t phase_before(Millis time) const;
  // Where a phase has brought the battery by `time`, when the load has needed `load` since time zero.
  [[nodiscard]] BatteryReading after(const Phase& phase, Millis time, double fraction_ms, Picojoules load) const;

  // Stops the program if the charge is out of bounds, or if the battery has given more than it got.
  void check(const BatteryReading& reading) const;

  SiteLoad load_;
  Picojoules initial_charge_;
  Picojoules capacity_;
  Nanowatts charging_;
  std::vector<Phase> phases_;
  TimeIndex index_;
};

}  // namespace rackcast

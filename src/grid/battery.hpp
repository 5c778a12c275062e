#pragma once

#include <cstdint>
#include <vector>

#include "grid/site_load.hpp"
#include "model/topology.hpp"

namespace rackcast {

enum class BatteryState : std::uint8_t { idle, charging, discharging };

// The state of a battery just before some time.
struct BatteryReading {
  BatteryState state = BatteryState::idle;
  Picojoules charge = 0;
  Picojoules charged = 0;  // This and `delivered` are totals since time zero.
  Picojoules delivered = 0;
};

// The course of a battery through a run. It is worked out once, from the rows of its trace; reading it at
// a breakpoint changes nothing.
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
};

}  // namespace rackcast

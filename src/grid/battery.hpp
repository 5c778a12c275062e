#pragma once

#include <cstdint>
#include <vector>

#include "grid/site_load.hpp"
#include "model/topology.hpp"

namespace rackcast {

enum class BatteryState : std::uint8_t { idle, charging, discharging };

// A battery just before some time.
struct BatteryReading {
  BatteryState state = BatteryState::idle;
  Picojoules charge = 0;
  Picojoules charged = 0;  // Both since time zero.
  Picojoules delivered = 0;
};

// The course of a battery through a run. It is worked out once, from the rows of its trace; reading it at
// a cut changes nothing.
class BatteryCourse {
 public:
  // A stretch in one state. A discharging one may run empty and be idle for the rest of its trace row,
  // since the moment of that is needed only if the battery then charges.
  struct Phase {
    Millis after;        // It is what a reading later than this sees.
    double fraction_ms;  // It begins this much later than `after`.
    BatteryReading at_begin;
    Picojoules load_at_begin = 0;
  };

  BatteryCourse(const Site& site, const SiteLoad& load, Millis time_zero, Millis end);

  [[nodiscard]] BatteryReading read(Millis cut) const;
  // The highest power from the grid while the load is as in `steps`, which hold until `to`.
  [[nodiscard]] Nanowatts highest_grid_power(const std::vector<PowerStep>& steps, Millis to) const;
  [[nodiscard]] Nanowatts charging_power() const { return charging_; }

 private:
  class Planner;

  [[nodiscard]] std::size_t phase_before(Millis time) const;
  // Where a phase has brought the battery by `time`, when the load has needed `load` since time zero.
  [[nodiscard]] BatteryReading after(const Phase& phase, Millis time, double fraction_ms, Picojoules load) const;

  SiteLoad load_;
  Picojoules capacity_;
  Nanowatts charging_;
  std::vector<Phase> phases_;
};

}  // namespace rackcast

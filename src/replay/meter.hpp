#pragma once

#include <span>

#include "base/time.hpp"
#include "model/workload.hpp"

namespace rackcast {

// The rates of a device or a task just before a sample, and their integrals since the sample before.
struct Reading {
  double demand_mhz = 0;
  double usage_mhz = 0;
  double used_mhz_ms = 0;
  double missed_mhz_ms = 0;
};

// The CPU and GPU work that tasks demanded, split into what they got and what they did not.
struct WorkTotals {
  double used_mhz_ms = 0;
  double missed_mhz_ms = 0;
};

// Integrates demand and usage over time. It updates its sums only when a rate changes, so reading it alters no later
// rounding.
class Meter {
 public:
  [[nodiscard]] double demand_mhz() const { return demand_mhz_; }
  [[nodiscard]] double usage_mhz() const { return usage_mhz_; }

  void set(Millis now, double demand_mhz, double usage_mhz) {
    if (demand_mhz == demand_mhz_ && usage_mhz == usage_mhz_) return;
    used_mhz_ms_ = used_until(now);
    missed_mhz_ms_ = missed_until(now);
    since_ = now;
    demand_mhz_ = demand_mhz;
    usage_mhz_ = usage_mhz;
  }

  // Does `set` at the beginning of each fragment but the first, for a task that gets its demand up to `most_mhz`. The
  // meter must stand in the first fragment, and the ends of the fragments count from `origin`.
  void follow(std::span<const Fragment> fragments, Millis origin, double most_mhz);

  [[nodiscard]] double used_until(Millis now) const { return used_mhz_ms_ + (usage_mhz_ * in_ms(now - since_)); }
  [[nodiscard]] double missed_until(Millis now) const {
    return missed_mhz_ms_ + ((demand_mhz_ - usage_mhz_) * in_ms(now - since_));
  }

  [[nodiscard]] Reading read(Millis now) {
    const double used = used_until(now);
    const double missed = missed_until(now);
    const Reading reading{demand_mhz_, usage_mhz_, used - used_when_read_, missed - missed_when_read_};
    used_when_read_ = used;
    missed_when_read_ = missed;
    return reading;
  }

 private:
  friend class Meters;

  double demand_mhz_ = 0;
  double usage_mhz_ = 0;
  double used_mhz_ms_ = 0;
  double missed_mhz_ms_ = 0;
  Millis since_{0};
  double used_when_read_ = 0;
  double missed_when_read_ = 0;
};

}  // namespace rackcast

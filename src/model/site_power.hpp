#pragma once

#include <algorithm>
#include <functional>
#include <vector>

#include "base/time.hpp"
#include "base/units.hpp"

namespace rackcast {

struct PowerStep {
  Millis time;
  Nanowatts power;  // From then on.
};

// The power of a site's hosts together. It is known exactly at *cuts*: time zero, the end, samples, quarter
// hours, a quarter hour before the end, and the rows of traces. Only cuts that follow a change of power are stored.
struct SitePower {
  struct PowerPoint {
    Millis time;
    Nanowatts power;    // Just before `time`.
    Picojoules moment;  // The sum of change × time over all changes before `time`.
  };

  std::vector<PowerPoint> knots;  // The first is at time zero.
  double ceiling_w = 0;           // The power is never higher.
  // Every change in [from, to), after a step at `from`. It replays that span again, so it is slow.
  std::function<std::vector<PowerStep>(Millis from, Millis to)> steps;

  [[nodiscard]] const PowerPoint& knot_at(Millis cut) const {
    return *(std::ranges::upper_bound(knots, cut, {}, &PowerPoint::time) - 1);
  }
  [[nodiscard]] Nanowatts power_before(Millis cut) const { return knot_at(cut).power; }
  [[nodiscard]] Picojoules energy_until(Millis cut) const {
    const PowerPoint& knot = knot_at(cut);
    return (knot.power * cut.count()) - knot.moment;
  }
};

}  // namespace rackcast

#pragma once

#include <memory>
#include <vector>

#include "base/time.hpp"
#include "base/units.hpp"
#include "model/shared_steps.hpp"
#include "model/time_index.hpp"

// The power of a site is a step function with millions of steps, but later stages ask for it at few times. Those times
// are the *breakpoints*: time zero, the end, the samples, the quarter hours, a quarter hour before the end, and the
// rows of traces. Two running sums give the exact power and energy at each of them, so few runs need the steps.
//
// Let the power start at P₀ and change by ΔPᵢ at the times tᵢ before t. Each change lasts from tᵢ until t, so
//
//     E(t) = P₀·t + Σ ΔPᵢ·(t − tᵢ) = (P₀ + Σ ΔPᵢ)·t − Σ ΔPᵢ·tᵢ = P·t − Σ ΔPᵢ·tᵢ,
//
// where P is the power just before t. The last sum is the *energy offset*. Both P and the offset are sums of integers,
// so hosts can add their changes in any order and on any thread, and give the same bits.
//
// For example, a site draws 100 W, 150 W from 10 s on, and 120 W from 30 s on. At 60 s, P is 120 W and the offset is
// 50·10 − 30·30 = −400 J. The energy is 120·60 + 400 = 7,600 J, which is 100·10 + 150·20 + 120·30.

namespace rackcast {

// The power of a site's hosts together. Only the breakpoints that follow a change of power have a point.
struct SitePower {
  struct PowerPoint {
    Millis time;
    Nanowatts power;           // Just before `time`.
    Picojoules energy_offset;  // The sum of change × time over all changes before `time`.
  };

  std::vector<PowerPoint> points;  // The first is at time zero.
  double ceiling_w = 0;            // The power is never higher.
  std::shared_ptr<const SharedSteps> steps;
  TimeIndex index;  // Of the points.

  [[nodiscard]] const PowerPoint& point_at(Millis breakpoint) const {
    return points[index.count_before(breakpoint + one_ms, points, &PowerPoint::time) - 1];
  }
  [[nodiscard]] Nanowatts power_before(Millis breakpoint) const { return point_at(breakpoint).power; }
  [[nodiscard]] Picojoules energy_until(Millis breakpoint) const {
    const PowerPoint& point = point_at(breakpoint);
    return (point.power * breakpoint.count()) - point.energy_offset;
  }
};

// Hosts that draw the same power until `end`. Every time is a breakpoint.
[[nodiscard]] inline SitePower steady_power(Nanowatts power, Millis end) {
  const auto one_step = [power](Millis from, Millis /*to*/) { return std::vector<PowerStep>{{from, power}}; };
  return {.points = {{Millis{0}, power, 0}},
          .ceiling_w = in_watts(power),
          .steps = std::make_shared<const SharedSteps>(SharedSteps::Source{one_step}, end)};
}

}  // namespace rackcast

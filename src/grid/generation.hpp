#pragma once

#include <span>
#include <vector>

#include "base/units.hpp"
#include "model/topology.hpp"

namespace rackcast {

// What the plants of a site give together during a run. It borrows the plants.
class Generation {
 public:
  struct Step {
    Millis time;
    Nanowatts power;    // From that time on.
    Picojoules energy;  // Until that time.
  };

  Generation(std::span<const Plant> plants, Millis time_zero, Millis end);

  // The first is at time zero. A site without plants has none.
  [[nodiscard]] std::span<const Step> steps() const { return steps_; }
  [[nodiscard]] Picojoules energy_until(Millis time) const;
  // The life-cycle carbon of all that is generated between two times, whether it is used or not.
  [[nodiscard]] double embodied_g(Millis from, Millis to) const;

 private:
  std::span<const Plant> plants_;
  Millis time_zero_;
  std::vector<Step> steps_;
};

}  // namespace rackcast

#include "grid/generation.hpp"

#include <algorithm>
#include <cstddef>

#include "grid/site_load.hpp"

namespace rackcast {

Generation::Generation(std::span<const Plant> plants, Millis time_zero, Millis end)
    : plants_(plants), time_zero_(time_zero) {
  if (plants.empty()) return;
  std::vector<std::size_t> rows;
  for (const Plant& plant : plants) rows.push_back(plant.trace->row_at(plant.in_trace(time_zero)));
  Millis now{0};
  do {
    Nanowatts power = 0;
    Millis next = never;
    for (std::size_t index = 0; index < plants.size(); ++index) {
      const Plant& plant = plants[index];
      const Millis zero = plant.in_trace(time_zero);
      if (plant.trace->row_end(rows[index], zero) == now) ++rows[index];
      power += site_nanowatts(plant.peak_w * plant.trace->values[rows[index]]);
      next = std::min(next, plant.trace->row_end(rows[index], zero));
    }
    if (steps_.empty()) {
      steps_.push_back({now, power, 0});
    } else if (const Step& last = steps_.back(); power != last.power) {
      steps_.push_back({now, power, last.energy + (last.power * (now - last.time).count())});
    }
    now = next;
  } while (now < end);
}

Picojoules Generation::energy_until(Millis time) const {
  if (steps_.empty()) return 0;
  const Step& step = *(std::ranges::upper_bound(steps_, time, {}, &Step::time) - 1);
  return step.energy + (step.power * (time - step.time).count());
}

double Generation::embodied_g(Millis from, Millis to) const {
  double grams = 0;
  for (const Plant& plant : plants_) {
    if (plant.carbon_g_per_kwh == 0) continue;
    double full_power_s = 0;
    plant.trace->for_each_row(plant.in_trace(time_zero_), from, to, [&](std::size_t row, Millis begin, Millis end) {
      full_power_s += plant.trace->values[row] * in_seconds(end - begin);
    });
    grams += plant.carbon_g_per_kwh * plant.peak_w * full_power_s / joules_per_kwh;
  }
  return grams;
}

}  // namespace rackcast

#include "replay/attribution.hpp"

#include <utility>

namespace rackcast {

void Attribution::weigh(Millis now, Picojoules energy) {
  const auto per_kwh = [&](Signal signal) { return site_->tariff(signal).at(time_zero_ + weighed_at_); };
  const double grid_kwh = site_->pue * in_joules(energy - weighed_energy_) / joules_per_kwh;
  unsettled_.add({.operational_g = grid_kwh * per_kwh(Signal::carbon),
                  .embodied_g = group_->power.embodied.grams_per_ms() * in_ms(now - weighed_at_),
                  .cost = grid_kwh * per_kwh(Signal::price)});
  weighed_energy_ = energy;
  weighed_at_ = now;
}

void Attribution::settle(Millis now, Picojoules energy, std::span<TaskOnHost> tasks) {
  if (ended_ == nullptr) return;
  const bool has_footprints = ended_->has_footprints;
  if (has_footprints) weigh(now, energy);
  const Footprint footprint = std::exchange(unsettled_, {});
  const double energy_j = in_joules(energy - std::exchange(settled_energy_, energy));
  std::int64_t cores = 0;
  for (const TaskOnHost& on_host : tasks) cores += on_host.cores;
  for (TaskOnHost& on_host : tasks) {
    const double share = cores > 0 ? on_host.cores / static_cast<double>(cores) : 1 / static_cast<double>(tasks.size());
    on_host.energy_j += share * energy_j;
    if (has_footprints) on_host.footprint.add(footprint, share);
  }
}

}  // namespace rackcast

#pragma once

#include <algorithm>

#include <span>

#include "model/topology.hpp"

namespace rackcast {

[[nodiscard]] inline double device_power_w(const PowerModel& model, double load) {
  return model.idle_w + ((model.max_w - model.idle_w) * dynamic_share(model, load));
}

// `device_power_w` for many at once: each value goes in as MHz used, and comes out as watts.
void usages_to_powers(const PowerModel& model, double capacity_mhz, std::span<double> values);

// A power that no host of the group exceeds, whether it runs, boots or is off.
[[nodiscard]] inline double host_ceiling_w(const HostGroup& group) {
  const auto ceiling_w = [](const PowerModel& model) {
    const double share = definition_of(model.curve).highest_share;
    return (share * model.max_w) - ((share - 1) * model.idle_w);
  };
  const double running_w = ceiling_w(group.power.cpu) + (group.hardware.gpu.devices * ceiling_w(group.power.gpu));
  return std::max({running_w, group.power.boot_w, group.power.off_w});
}

}  // namespace rackcast

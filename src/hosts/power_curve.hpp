#pragma once

#include <algorithm>
#include <cmath>
#include <span>
#include <utility>

#include "model/topology.hpp"

namespace rackcast {

// The share of a device's dynamic range that it draws at a load from 0 to 1.
[[nodiscard]] inline double dynamic_share(const PowerModel& model, double load) {
  switch (model.curve) {
    case PowerCurve::constant:
      return 0;
    case PowerCurve::linear:
      return load;
    case PowerCurve::sqrt:
      return std::sqrt(load);
    case PowerCurve::square:
      return load * load;
    case PowerCurve::cubic:
      return load * load * load;
    case PowerCurve::mse:
      return (2 * load) - std::pow(load, model.calibration_factor);
    case PowerCurve::power_law:
      return std::pow(load, model.exponent);
    case PowerCurve::asymptotic: {
      const double scaled = model.dvfs ? load * load * load : load;
      const double decay_without_scale = scaled == 0 ? 1 : 0;
      return (1 + scaled - (model.asym_util > 0 ? std::exp(-scaled / model.asym_util) : decay_without_scale)) / 2;
    }
  }
  std::unreachable();
}

[[nodiscard]] inline double device_power_w(const PowerModel& model, double load) {
  if (model.curve == PowerCurve::constant) return model.constant_w;
  return model.idle_w + ((model.max_w - model.idle_w) * dynamic_share(model, load));
}

// `device_power_w` for many at once: each value goes in as MHz used, and comes out as watts.
void usages_to_powers(const PowerModel& model, double capacity_mhz, std::span<double> values);

// At least the highest power of a host in any state.
[[nodiscard]] inline double host_ceiling_w(const HostGroup& group) {
  const auto ceiling_w = [](const PowerModel& model) {
    if (model.curve == PowerCurve::constant) return model.constant_w;
    return model.curve == PowerCurve::mse ? (2 * model.max_w) - model.idle_w : model.max_w;
  };
  const double running_w = ceiling_w(group.power.cpu) + (group.hardware.gpu.devices * ceiling_w(group.power.gpu));
  return std::max({running_w, group.power.boot_w, group.power.off_w});
}

}  // namespace rackcast

#pragma once

#include <optional>
#include <vector>

#include "config/schema/schema.hpp"

namespace rackcast {

// What was measured of a busy GPU under one power limit.
struct CapPoint {
  double limit_w = 0;
  double speed = 0;
  double power_w = 0;
};

[[nodiscard]] std::vector<CapPoint> curve_of_cap(const Fields& cap);

// A capped GPU is a slower GPU that draws less.
struct CappedGpu {
  double speed_share = 1;  // Of its speed at the curve's last point.
  double max_w = 0;
};

// Reads a host's curve at its limit, on straight lines between the points. The cap must have passed its checks.
[[nodiscard]] std::optional<CappedGpu> capped_gpu_of(const Fields& host);

}  // namespace rackcast

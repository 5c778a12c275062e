#include "config/build/gpu_power_cap.hpp"

#include <algorithm>
#include <cmath>
#include <iterator>

namespace rackcast {

std::vector<CapPoint> curve_of_cap(const Fields& cap) {
  std::vector<CapPoint> curve;
  for (const Fields& point : cap.objects("curve")) {
    const double limit_w = point.number("limit");
    curve.push_back({limit_w, point.number("speed"), point["power"].number().value_or(limit_w)});
  }
  return curve;
}

std::optional<CappedGpu> capped_gpu_of(const Fields& host) {
  if (!host.has("gpuPowerCap")) return std::nullopt;
  const Fields cap = host.object("gpuPowerCap");
  const std::vector<CapPoint> curve = curve_of_cap(cap);
  const auto above = std::ranges::upper_bound(curve, cap.number("limit"), {}, &CapPoint::limit_w);
  if (above == curve.end()) return CappedGpu{1, curve.back().power_w};
  const CapPoint& below = *std::prev(above);
  const double way = (cap.number("limit") - below.limit_w) / (above->limit_w - below.limit_w);
  return CappedGpu{std::min(1.0, std::lerp(below.speed, above->speed, way) / curve.back().speed),
                   std::lerp(below.power_w, above->power_w, way)};
}

}  // namespace rackcast

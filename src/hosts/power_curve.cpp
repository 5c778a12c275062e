#include "hosts/power_curve.hpp"

#include <cmath>
#include "base/vector_code.hpp"

namespace rackcast {

RACKCAST_ALSO_FOR_AVX2 void usages_to_powers(const PowerModel& model, double capacity_mhz, std::span<double> values) {
  const double idle_w = model.idle_w;
  const double range_w = model.max_w - model.idle_w;
  // The two common curves get a loop without a branch, which the compiler turns into vector code.
  if (model.curve == PowerCurve::linear) {
    for (double& value : values) value = idle_w + (range_w * (value / capacity_mhz));
  } else if (model.curve == PowerCurve::sqrt) {
    for (double& value : values) value = idle_w + (range_w * std::sqrt(value / capacity_mhz));
  } else {
    for (double& value : values) value = device_power_w(model, value / capacity_mhz);
  }
}

}  // namespace rackcast

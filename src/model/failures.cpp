#include "model/failures.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "base/units.hpp"

namespace rackcast {
namespace {

// The greatest draw of a law that has one. For the other laws it is their mean, median or scale.
double characteristic_draw(const Sampler& sampler) {
  const auto [law, first, second] = sampler;
  switch (law) {
    case Law::constant:
    case Law::exponential:
    case Law::normal:
      return first;
    case Law::uniform:
      return std::max(first, second);
    case Law::log_normal:
      return std::exp(first);
    case Law::pareto:
      return first * std::exp2(1 / second);
    case Law::weibull:
      return second;
    case Law::gamma:
      return first * second;
  }
  std::unreachable();
}

}  // namespace

bool outages_round_to_no_host(const FailureModel& model, std::size_t hosts) {
  double intensity = 0;
  if (const auto* sampled = std::get_if<SampledFailures>(&model)) intensity = characteristic_draw(sampled->intensity);
  if (const auto* traced = std::get_if<TracedFailures>(&model)) {
    for (const Outage& outage : *traced->rows) intensity = std::max(intensity, outage.intensity);
  }
  return intensity > 0 && round_half_up(static_cast<double>(hosts) * std::min(intensity, 1.0)) == 0;
}

}  // namespace rackcast

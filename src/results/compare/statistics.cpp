#include "results/compare/statistics.hpp"

#include <algorithm>
#include <boost/math/distributions/students_t.hpp>
#include <cmath>

namespace rackcast {

bool is_clearly_below(double figure, double other) { return figure < other - (1e-9 * std::abs(other)); }

Estimate Estimator::operator()(std::span<const double> values) {
  if (values.empty()) return {};
  if (values.size() == 1) return {.mean = values[0]};
  const auto count = static_cast<double>(values.size());
  // Summing the differences from the first value gives equal values exactly their own mean, so that it meets a bound
  // which each of them meets.
  double sum = 0;
  for (const double value : values) sum += value - values[0];
  const double mean = values[0] + (sum / count);
  double squares = 0;
  for (const double value : values) squares += (value - mean) * (value - mean);
  const auto [t, is_new] = t_by_count_.try_emplace(values.size());
  if (is_new) t->second = boost::math::quantile(boost::math::students_t(count - 1), 0.975);
  const double margin = t->second * std::sqrt(squares / (count - 1) / count);
  return {mean, mean - margin, mean + margin};
}

ChangeSpread spread_of_changes(std::vector<double> changes) {
  if (changes.empty()) return {};
  std::ranges::sort(changes);
  const auto at_share = [&](double share) {
    const double position = share * static_cast<double>(changes.size() - 1);
    const auto below = static_cast<std::size_t>(position);
    return std::lerp(changes[below], changes[std::min(below + 1, changes.size() - 1)], position - std::floor(position));
  };
  const auto below_zero = static_cast<std::size_t>(std::ranges::lower_bound(changes, 0.0) - changes.begin());
  return {changes.front(), at_share(0.25), at_share(0.5), at_share(0.75), changes.back(), below_zero, changes.size()};
}

}  // namespace rackcast

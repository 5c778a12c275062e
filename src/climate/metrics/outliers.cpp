#include "climate/metrics/outliers.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>
#include <vector>

#include "base/percentile.hpp"

namespace rackcast {
namespace {

double mean_of_values(const std::vector<double>& values) {
  return std::accumulate(values.begin(), values.end(), 0.0) / static_cast<double>(values.size());
}

std::vector<double> distances_from(double centre, std::vector<double> values) {
  for (double& value : values) value = std::abs(value - centre);
  return values;
}

}  // namespace

void flag_outliers(std::span<CountedJob> jobs) {
  constexpr double most_deviations = 7;
  // These scale a median and a mean absolute deviation to the standard deviation of a normal distribution.
  constexpr double per_median_deviation = 1.4826;
  constexpr double per_mean_deviation = 1.2533;
  std::vector<double> runs_s;
  double latest_s = 0;
  for (const CountedJob& job : jobs) {
    if (!job.is_sim) continue;
    runs_s.push_back(job.run_s());
    latest_s = std::max({latest_s, std::abs(job.start_s), std::abs(job.finish_s)});
  }
  if (runs_s.size() < 2) return;
  // Equal run times differ by this much when they are differences of times with fractions.
  const double rounding_s = 4 * latest_s * std::numeric_limits<double>::epsilon();
  const double median_s = median_of_values(runs_s);
  double deviation_s = per_median_deviation * median_of_values(distances_from(median_s, runs_s));
  if (deviation_s <= rounding_s) {
    deviation_s = per_mean_deviation * mean_of_values(distances_from(mean_of_values(runs_s), runs_s));
  }
  if (deviation_s <= rounding_s) return;
  for (CountedJob& job : jobs) {
    job.is_outlier = job.is_sim && std::abs(job.run_s() - median_s) / deviation_s > most_deviations;
  }
}

}  // namespace rackcast

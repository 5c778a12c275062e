#pragma once

#include <filesystem>
#include <map>
#include <stop_token>
#include <utility>

#include "base/error.hpp"

namespace rackcast {

// How the model's speed follows its size: the seconds that a simulated year takes on so many cores, without start-up.
//
// Between two measured sizes the time is linear in 1 / cores, as it is by Amdahl's law for a model with a serial part.
// With 81,600 s on 512 cores and 43,200 s on 1,024, a year thus takes 56,000 s on 768. Past either end the last line
// goes on, but the model is neither taken to scale better than perfectly, nor to get slower with more cores.
class ScalingCurve {
 public:
  // Needs at least two sizes.
  explicit ScalingCurve(std::map<double, double> year_s_at_cores) : points_(std::move(year_s_at_cores)) {}

  [[nodiscard]] double year_s_at(double cores) const;
  [[nodiscard]] double fewest_cores() const { return points_.begin()->first; }
  [[nodiscard]] double most_cores() const { return points_.rbegin()->first; }
  // |ln(cores / size)| for the measured size that makes it least.
  [[nodiscard]] double distance_from_measured(double cores) const;

 private:
  std::map<double, double> points_;
};

// Reads a text table with the columns `cores` and `SYPD`.
[[nodiscard]] ScalingCurve read_scaling_table(const std::filesystem::path& file, Warnings& warnings,
                                              const std::stop_token& stop);

}  // namespace rackcast

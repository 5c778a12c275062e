#include "climate/forecast/scaling_curve.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <iterator>
#include <limits>
#include <numeric>
#include <vector>

#include "base/text.hpp"
#include "base/time.hpp"
#include "io/text/typed_table.hpp"

namespace rackcast {

double ScalingCurve::year_s_at(double cores) const {
  auto upper = points_.lower_bound(cores);
  if (upper != points_.end() && upper->first == cores) return upper->second;
  if (upper == points_.begin()) ++upper;
  if (upper == points_.end()) --upper;
  const auto [large, large_s] = *upper;
  const auto [small, small_s] = *std::prev(upper);
  const double on_line_s = std::lerp(large_s, small_s, (1 / cores - 1 / large) / (1 / small - 1 / large));
  if (cores > small && cores < large) return on_line_s;
  const double end_s = cores < small ? small_s : large_s;
  const double perfect_s = end_s * (cores < small ? small : large) / cores;
  return std::clamp(on_line_s, std::min(end_s, perfect_s), std::max(end_s, perfect_s));
}

double ScalingCurve::distance_from_measured(double cores) const {
  double least = std::numeric_limits<double>::infinity();
  for (const auto& [size, year_s] : points_) least = std::min(least, std::abs(std::log(cores / size)));
  return least;
}

ScalingCurve read_scaling_table(const std::filesystem::path& file, Warnings& warnings, const std::stop_token& stop) {
  enum : std::size_t { cores_column, sypd_column };
  const auto columns = std::to_array<TableColumn>({{"cores", true, {"nproc"}}, {"SYPD", true}});
  const TypedTable table(file, columns, warnings, UnknownColumns::ignore, stop);
  std::map<double, std::vector<double>> measured;
  for (std::size_t row = 0; row < table.rows(); ++row) {
    const std::int64_t cores = table.integer(row, cores_column).value_or(0);
    if (cores <= 0) table.refuse(row, cores_column, "it must be a whole number above 0");
    const double year_s = in_seconds(one_day) / table.number(row, sypd_column).value_or(0);
    if (year_s <= 0 || !std::isfinite(year_s)) table.refuse(row, sypd_column, "it must be a number above 0");
    measured[static_cast<double>(cores)].push_back(year_s);
  }
  if (measured.size() < 2) {
    throw InputError(Place{file.string()},
                     fmt("has {}, and --scaling needs at least two", count_of(measured.size(), "size")));
  }
  std::map<double, double> points;
  for (const auto& [cores, times_s] : measured) {
    points[cores] = std::accumulate(times_s.begin(), times_s.end(), 0.0) / static_cast<double>(times_s.size());
  }
  return ScalingCurve(std::move(points));
}

}  // namespace rackcast

#pragma once

#include <cstddef>
#include <map>
#include <optional>
#include <span>
#include <vector>

namespace rackcast {

// Figures that are equal in truth can differ in their last digits. For example, a battery without losses leaves the net
// energy as it is, but changes the order of the sums. Such a difference is no saving, and must not choose a best run.
[[nodiscard]] bool is_clearly_below(double figure, double other);

// The mean of some runs. With two or more it has its 95% interval, and with none it is unknown.
struct Estimate {
  std::optional<double> mean;
  std::optional<double> low;
  std::optional<double> high;
};

// Works out intervals by Student's t, and remembers its quantiles, which are slow to find.
class Estimator {
 public:
  [[nodiscard]] Estimate operator()(std::span<const double> values);

 private:
  std::map<std::size_t, double> t_by_count_;
};

// How the changes of several rows are spread. The quartiles interpolate linearly between the sorted changes.
struct ChangeSpread {
  std::optional<double> min, p25, median, p75, max;
  std::size_t below_zero = 0;
  std::size_t rows = 0;
};

[[nodiscard]] ChangeSpread spread_of_changes(std::vector<double> changes);

}  // namespace rackcast

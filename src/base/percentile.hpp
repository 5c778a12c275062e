#pragma once

#include <algorithm>
#include <cstddef>
#include <vector>

namespace rackcast {

// The position of a percentile among `count` sorted values, by the nearest-rank method. So a percentile is always one
// of the values: the 95th of 10 values is the last. `percent` and `count` must be at least 1.
[[nodiscard]] constexpr std::size_t nearest_rank(std::size_t percent, std::size_t count) {
  return (percent * count + 99) / 100 - 1;
}

// The middle value, or the mean of the two middle values. There must be at least one value.
[[nodiscard]] inline double median_of_values(std::vector<double> values) {
  const auto upper = values.begin() + std::ssize(values) / 2;
  std::ranges::nth_element(values, upper);
  return values.size() % 2 == 1 ? *upper : (*std::max_element(values.begin(), upper) + *upper) / 2;
}

}  // namespace rackcast

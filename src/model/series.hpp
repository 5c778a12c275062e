#pragma once

#include <algorithm>
#include <cstddef>
#include <memory>
#include <string>
#include <vector>

#include "base/time.hpp"

namespace rackcast {

// A trace of a site, such as its carbon intensity in g/kWh or its price per kWh. Each value holds until the next row;
// the first also before the trace, and the last after it.
struct Series {
  std::string file;
  std::vector<Millis> times;  // Since 1970, strictly rising, at least one.
  std::vector<double> values;

  [[nodiscard]] std::size_t row_at(Millis time_since_1970) const {
    const auto after = std::upper_bound(times.begin() + 1, times.end(), time_since_1970);
    return static_cast<std::size_t>(after - times.begin()) - 1;
  }

  // When the row after `row` begins, from `time_zero`.
  [[nodiscard]] Millis row_end(std::size_t row, Millis time_zero) const {
    return row + 1 < times.size() ? times[row + 1] - time_zero : never;
  }

  // Calls `visit` with each row that holds in [from, to), and with the begin and the end of its part of that time. All
  // count from `time_zero`.
  template <class Visit>
  void for_each_row(Millis time_zero, Millis from, Millis to, const Visit& visit) const {
    for (std::size_t row = row_at(time_zero + from); from < to; ++row) {
      const Millis end = std::min(row_end(row, time_zero), to);
      visit(row, from, end);
      from = end;
    }
  }
};

// Each file is read once, so equal pointers mean equal traces. Null is no trace.
using SharedSeries = std::shared_ptr<const Series>;

// Which trace steers time-shifting or a battery.
enum class Signal { carbon, price };

}  // namespace rackcast

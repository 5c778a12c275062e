#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "model/scenario.hpp"

namespace rackcast::testing::plain {

// A trace as it is seen at one time of a run.
struct Reading {
  Reading(const Series& series, Millis time_zero, Millis now);

  const std::vector<double>& values;
  std::size_t first_row;  // The current row at time zero.
  std::size_t row;
  bool row_begins;
  Millis row_end;

  [[nodiscard]] double value() const { return values[row]; }
  [[nodiscard]] std::vector<double> values_so_far() const;
  [[nodiscard]] double quantile(std::int64_t horizon_rows, double share) const;
  [[nodiscard]] bool is_low(const TimeShift& shift, bool for_short_task) const;
  [[nodiscard]] bool is_high(const TaskStopper& stopper) const;
};

// The mean of the last `window` values, or the very last if that is within 1e-9 of it.
[[nodiscard]] double trailing_mean(const std::vector<double>& values, std::int64_t window);

// The trace that time-shifting follows at a site, or null.
[[nodiscard]] const Series* steering_trace(const Topology& topology, std::size_t site, Signal signal);

}  // namespace rackcast::testing::plain

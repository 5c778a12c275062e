#pragma once

#include <vector>

#include "base/time.hpp"
#include "base/units.hpp"
#include "model/series.hpp"

namespace rackcast {

// Finds the stretch of time over which a carbon or price trace has the least integral. It keeps the integral up to each
// row, so a stretch of any length costs one subtraction. Values count in whole millionths, which makes ties exact.
//
// Both searches take a time since 1970 at which a task is ready. They try that time and each later row, up to and
// including `most_delay` later, and return the delay of the best. Of equal ones, that is the earliest.
class SignalSums {
 public:
  // The trace must outlive it.
  explicit SignalSums(const Series& trace);

  [[nodiscard]] Millis best_delay(Millis ready, Millis most_delay, Millis length) const;
  // The same if the 24 hours before `ready` came again and again.
  [[nodiscard]] Millis best_delay_by_yesterday(Millis ready, Millis most_delay, Millis length) const;

 private:
  // The integral from the first row, which is negative before that row.
  [[nodiscard]] Int128 sum_until(Millis time) const;
  // `sum_to_end(start)` is the integral from the first row to the end of a stretch that begins at `start`.
  template <class SumToEnd>
  [[nodiscard]] Millis delay_of_least(Millis first, Millis most_delay, const SumToEnd& sum_to_end) const;

  const Series& trace_;
  std::vector<Int128> millionths_;  // These two are by row.
  std::vector<Int128> sums_;
};

}  // namespace rackcast

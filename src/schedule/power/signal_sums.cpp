#include "schedule/power/signal_sums.hpp"

#include <algorithm>
#include <cmath>
#include <cstddef>

namespace rackcast {

SignalSums::SignalSums(const Series& trace) : trace_(trace), sums_(trace.times.size()) {
  millionths_.reserve(trace.values.size());
  for (const double value : trace.values) millionths_.push_back(static_cast<Int128>(std::round(value * 1e6)));
  for (std::size_t row = 1; row < sums_.size(); ++row) {
    sums_[row] = sums_[row - 1] + (millionths_[row - 1] * (trace.times[row] - trace.times[row - 1]).count());
  }
}

Int128 SignalSums::sum_until(Millis time) const {
  const std::size_t row = trace_.row_at(time);
  return sums_[row] + (millionths_[row] * (time - trace_.times[row]).count());
}

template <class SumToEnd>
Millis SignalSums::delay_of_least(Millis first, Millis most_delay, const SumToEnd& sum_to_end) const {
  const std::vector<Millis>& times = trace_.times;
  Millis best = first;
  Int128 least = sum_to_end(first) - sum_until(first);
  auto row = static_cast<std::size_t>(std::ranges::upper_bound(times, first) - times.begin());
  for (; row < times.size() && times[row] - first <= most_delay; ++row) {
    const Int128 sum = sum_to_end(times[row]) - sums_[row];
    if (sum >= least) continue;
    least = sum;
    best = times[row];
  }
  return best - first;
}

Millis SignalSums::best_delay(Millis ready, Millis most_delay, Millis length) const {
  // Beyond the last row, more length adds the same to every stretch. Leaving it out keeps the sums from overflowing.
  const Millis counted = std::min(length, std::max(trace_.times.back() - ready, Millis{0}));
  return delay_of_least(ready, most_delay, [&](Millis start) { return sum_until(start + counted); });
}

Millis SignalSums::best_delay_by_yesterday(Millis ready, Millis most_delay, Millis length) const {
  // Whole days of the length add the same to every stretch, and a delay of a day or more only repeats a shorter one. So
  // the search stays within yesterday, and a stretch that runs past its end goes on at its beginning.
  const Millis rest = length % one_day;
  const Int128 whole_day = sum_until(ready) - sum_until(ready - one_day);
  return delay_of_least(ready - one_day, std::min(most_delay, one_day - one_ms), [&](Millis start) {
    return start + rest <= ready ? sum_until(start + rest) : whole_day + sum_until(start + rest - one_day);
  });
}

}  // namespace rackcast

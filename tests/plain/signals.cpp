#include "plain/signals.hpp"

#include <algorithm>
#include <cmath>

namespace rackcast::testing::plain {
namespace {

std::size_t current_row(const Series& series, Millis time_since_1970) {
  std::size_t current = 0;
  while (current + 1 < series.times.size() && series.times[current + 1] <= time_since_1970) ++current;
  return current;
}

}  // namespace

Reading::Reading(const Series& series, Millis time_zero, Millis now)
    : values(series.values),
      first_row(current_row(series, time_zero)),
      row(current_row(series, time_zero + now)),
      row_begins(now == Millis{0} || row != current_row(series, time_zero + now - one_ms)),
      row_end(row + 1 < values.size() ? series.times[row + 1] - time_zero : never) {}

std::vector<double> Reading::values_so_far() const { return {values.data() + first_row, values.data() + row + 1}; }

double Reading::quantile(std::int64_t horizon_rows, double share) const {
  std::vector<double> ahead;
  for (std::size_t next = row + 1; next < values.size() && std::ssize(ahead) < horizon_rows - 1; ++next) {
    ahead.push_back(values[next]);
  }
  if (ahead.empty()) ahead.push_back(value());
  std::ranges::sort(ahead);
  const auto index = static_cast<std::size_t>(std::floor(static_cast<double>(ahead.size()) * share + 0.5));
  return ahead[std::min(index, ahead.size() - 1)];
}

bool Reading::is_low(const TimeShift& shift, bool for_short_task) const {
  if (shift.forecast) {
    return value() < quantile(shift.forecast_rows, for_short_task ? shift.short_threshold : shift.long_threshold);
  }
  const double previous = row == first_row ? 0 : values[row - 1];
  return value() < trailing_mean(values_so_far(), shift.window_rows) && (!for_short_task || value() > previous);
}

bool Reading::is_high(const TaskStopper& stopper) const {
  return value() > (stopper.forecast ? quantile(stopper.forecast_rows, stopper.forecast_threshold)
                                     : trailing_mean(values_so_far(), stopper.window_rows));
}

double trailing_mean(const std::vector<double>& values, std::int64_t window) {
  const std::size_t count = std::min(values.size(), static_cast<std::size_t>(window));
  double sum = 0;
  for (std::size_t index = values.size() - count; index < values.size(); ++index) sum += values[index];
  const double mean = sum / static_cast<double>(count);
  return std::abs(mean - values.back()) <= 1e-9 ? values.back() : mean;
}

const Series* steering_trace(const Topology& topology, std::size_t site, Signal signal) {
  const auto own = [&](const Site& owner) { return signal == Signal::carbon ? owner.carbon.get() : owner.price.get(); };
  if (own(topology.sites[site]) != nullptr) return own(topology.sites[site]);
  for (const Site& other : topology.sites) {
    if (own(other) != nullptr) return own(other);
  }
  return nullptr;
}

}  // namespace rackcast::testing::plain

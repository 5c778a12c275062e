#include "grid/battery_policy.hpp"

#include <utility>

#include "base/error.hpp"
#include "base/text.hpp"

namespace rackcast {

BatteryRequests::BatteryRequests(const Site& site, Millis time_zero)
    : policy_(site.battery->policy),
      tariff_(site.tariff(policy_.signal)),
      time_zero_(time_zero),
      mean_(policy_.window_rows),
      previous_(policy_.threshold) {
  if (tariff_.trace == nullptr) {
    // Without a trace, a running mean stays at its starting threshold.
    request_ = by_threshold(tariff_.at(time_zero));
    return;
  }
  mean_.add(policy_.threshold);
  row_ = tariff_.trace->row_at(time_zero);
  request_ = on_row(tariff_.in_row(row_));
}

void BatteryRequests::next_row() {
  ++row_;
  has_new_value_ = tariff_.trace->values[row_] != tariff_.trace->values[row_ - 1];
  request_ = on_row(tariff_.in_row(row_));
}

BatteryRequest BatteryRequests::by_threshold(double value) const {
  if (policy_.rule == BatteryRule::double_threshold) {
    return {value > policy_.upper_threshold, value < policy_.lower_threshold};
  }
  return {value >= policy_.threshold, value < policy_.threshold};
}

BatteryRequest BatteryRequests::on_row(double value) {
  if (policy_.rule == BatteryRule::single || policy_.rule == BatteryRule::double_threshold) return by_threshold(value);
  mean_.add(value);
  const bool is_low = mean_.newest_above_mean() < 0;
  const bool is_falling = value < std::exchange(previous_, value);
  return {!is_low, is_low && !(policy_.rule == BatteryRule::running_mean_plus && is_falling)};
}

void refuse_restless_battery(const Battery& battery, std::size_t choices) {
  constexpr std::size_t most_choices = 5'000'000;
  if (choices <= most_choices) return;
  throw InputError(
      fmt("battery {} changes its state more than {} times; check its capacity, and that "
          "lowerThreshold is not above upperThreshold",
          in_quotes(battery.name), with_thousands(most_choices)));
}

}  // namespace rackcast

#pragma once

#include <optional>

#include "base/time.hpp"
#include "model/series.hpp"

namespace rackcast {

// Which demand of a task a policy plans its power for. With `off` it takes no notice of a budget.
enum class PowerEstimate { nameplate, peak, mean, off };

enum class ShiftForecast { yesterday, perfect };

// Lets tasks wait for a time with less carbon or a lower price.
struct StartShift {
  Millis max_delay{0};
  Signal signal = Signal::carbon;
  ShiftForecast forecast = ShiftForecast::yesterday;
  SharedSeries forecast_trace;  // If set, it takes the place of `forecast` and of every site's own trace.
  bool operator==(const StartShift&) const = default;
};

// What a policy for batch jobs does about power budgets, carbon and prices.
struct PowerRules {
  PowerEstimate estimate = PowerEstimate::nameplate;
  std::optional<StartShift> shift;
  bool operator==(const PowerRules&) const = default;
};

}  // namespace rackcast

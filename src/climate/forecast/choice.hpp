#pragma once

#include "climate/forecast/forecast.hpp"

namespace rackcast {

// With a deadline or a budget, says which variants fit and which of those is the cheapest, or adds an error if none
// does.
void choose_variant(Forecast& forecast, const ForecastRequest& request);

}  // namespace rackcast

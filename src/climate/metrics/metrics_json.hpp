#pragma once

#include <functional>
#include <string_view>

#include "climate/metrics/metrics.hpp"

namespace rackcast {

// Hands the JSON object to `write` piece by piece, since that of a million jobs has hundreds of megabytes.
void write_metrics_json(const Metrics& metrics, const std::function<void(std::string_view)>& write);

}  // namespace rackcast

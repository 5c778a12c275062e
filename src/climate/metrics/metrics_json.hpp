#pragma once

#include <functional>
#include <string_view>

#include "climate/metrics/comparison.hpp"

namespace rackcast {

// Hands the JSON object to `write` piece by piece, since that of a million jobs has hundreds of megabytes.
// A single history is one object, and several are a list of such objects under `experiments`.
void write_metrics_json(const HistoryComparison& comparison, const std::function<void(std::string_view)>& write);

}  // namespace rackcast

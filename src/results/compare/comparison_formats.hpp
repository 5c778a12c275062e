#pragma once

#include <string>

#include "results/compare/comparison.hpp"

namespace rackcast {

// Both have every digit, and settings as the summary has them.
[[nodiscard]] std::string comparison_json(const Comparison& comparison);
// The rows alone. They have columns for intervals if they pool several runs, and for changes if there is a baseline.
[[nodiscard]] std::string comparison_csv(const Comparison& comparison);

}  // namespace rackcast

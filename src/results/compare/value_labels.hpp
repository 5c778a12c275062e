#pragma once

#include <span>
#include <string>
#include <vector>

#include "results/compare/compared_study.hpp"

namespace rackcast {

// A label for each value of a setting, from the values' texts. An object is labelled by the keys in which the objects
// differ: "sqrt" among power models, or "idleSeconds 600". No two labels are equal.
[[nodiscard]] std::vector<std::string> labels_of_values(std::span<const RunSettingValue> values);

}  // namespace rackcast

#pragma once

#include <optional>
#include <span>
#include <string>

#include "io/json/json.hpp"
#include "results/compare/compared_study.hpp"

namespace rackcast {

// The object or the list that a setting's text holds in JSON. It is empty for any other text, even one that starts like
// JSON.
[[nodiscard]] std::optional<Json> object_or_list_in(const std::string& text);

// Gives each value of a setting its label, from the values' texts. An object is labelled by the keys in which the
// objects differ: "sqrt" among power models, or "idleSeconds 600". No two labels are equal.
void label_values(std::span<RunSettingValue> values);

}  // namespace rackcast

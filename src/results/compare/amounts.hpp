#pragma once

#include <optional>
#include <string_view>

namespace rackcast {

// A bare number, or one with a unit of the same kind, in `unit`: "10min" is 600 in "s", and "5%" is 0.05 in "share".
// `unit` is that of a figure or a setting. The result is empty for any other text.
[[nodiscard]] std::optional<double> amount_in(std::string_view text, std::string_view unit);

// The text without a pair of single or double quotes around it.
[[nodiscard]] std::string_view without_quotes(std::string_view text);

}  // namespace rackcast

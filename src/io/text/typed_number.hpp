#pragma once

#include <optional>
#include <string_view>

namespace rackcast {

enum class DecimalMark { point, comma };

// A finite number as people type it: "-12", "1.5e3", "1,234.5", "1 234,5". The mark that is not `decimal`, a blank
// or an apostrophe may stand between groups of three digits. Empty for anything else.
[[nodiscard]] std::optional<double> parse_typed_number(std::string_view text, DecimalMark decimal = DecimalMark::point);

}  // namespace rackcast

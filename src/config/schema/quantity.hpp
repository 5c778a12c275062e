#pragma once

#include <optional>
#include <string_view>

namespace rackcast {

// Each is held in one unit: MHz, W, MiB, Kibit/s, kWh and ms.
enum class Quantity { frequency, power, size, rate, energy, time };

// A number followed by a unit, such as "3.2 GHz"; for a time also an ISO 8601 duration. Empty for anything else.
[[nodiscard]] std::optional<double> parse_quantity(std::string_view text, Quantity quantity);

}  // namespace rackcast

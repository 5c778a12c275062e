#pragma once

#include <optional>
#include <string_view>

namespace rackcast {

// Each quantity is held in one unit. In this order, they are MHz, W, MiB, Kibit/s, kWh and ms.
enum class Quantity { frequency, power, size, rate, energy, time };

// Reads a number and its unit, such as "3.2 GHz". A time may also have several parts, as in "1h30m", or be an ISO 8601
// duration. The result is empty for any other text.
[[nodiscard]] std::optional<double> parse_quantity(std::string_view text, Quantity quantity);

}  // namespace rackcast

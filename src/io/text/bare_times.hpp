#pragma once

#include <optional>
#include <span>
#include <string_view>

namespace rackcast {

// A time that is written as a bare number has no unit, and nearly any number is valid in the unit of its column. Only
// the size of all the numbers together shows that they count something else. Each test is false for no numbers.

// The days since 1899 that a spreadsheet saves for a date: 44927.25 is 2023-01-01 06:00.
[[nodiscard]] bool look_like_spreadsheet_days(std::span<const double> numbers);

// Dates without their marks: 20250312, 202503121735 or 20250312173500.
[[nodiscard]] bool look_like_joined_dates(std::span<const double> numbers);

// What the numbers of a column of milliseconds since 1970 seem to be instead, in words for a message.
[[nodiscard]] std::optional<std::string_view> likelier_than_milliseconds(std::span<const double> numbers);

}  // namespace rackcast

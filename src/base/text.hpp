#pragma once

#include <concepts>
#include <cstddef>
#include <format>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/time.hpp"

namespace rackcast {

[[nodiscard]] std::string format_arguments(std::string_view pattern, std::format_args arguments);

// std::format, compiled once for the whole program rather than once in each file.
template <class... Arguments>
[[nodiscard]] std::string fmt(std::format_string<const Arguments&...> pattern, const Arguments&... arguments) {
  return format_arguments(pattern.get(), std::make_format_args(arguments...));
}

[[nodiscard]] std::string_view trim(std::string_view text);
[[nodiscard]] std::string to_lower(std::string_view text);
[[nodiscard]] std::string to_upper(std::string_view text);
[[nodiscard]] bool equal_ignoring_case(std::string_view left, std::string_view right);
[[nodiscard]] std::vector<std::string_view> split(std::string_view text, char separator);
[[nodiscard]] std::string join(std::span<const std::string> parts, std::string_view separator);
[[nodiscard]] std::string join(std::span<const std::string_view> parts, std::string_view separator);

// Puts commas between the thousands of a whole number that is written out.
[[nodiscard]] std::string group_thousands(std::string digits);
// A number with commas between its thousands: "12,000".
[[nodiscard]] std::string with_thousands(std::integral auto number) { return group_thousands(std::to_string(number)); }
// A count with its noun: "1 task", "12,000 tasks".
[[nodiscard]] std::string count_of(std::integral auto count, std::string_view noun) {
  return fmt("{} {}{}", with_thousands(count), noun, count == 1 ? "" : "s");
}
// Rising numbers as Slurm lists them: "0-3,7".
[[nodiscard]] std::string as_ranges(std::span<const std::size_t> numbers);

// The day of a time since 1970, in UTC: "2024-03-01".
[[nodiscard]] std::string iso_date(Millis since_1970);
// The day and the time in UTC: "2024-03-01T12:00:00". Milliseconds follow if there are any.
[[nodiscard]] std::string iso_instant(Millis since_1970);

// A user's text for a message: in quotes, on one line, and cut short if long.
[[nodiscard]] std::string in_quotes(std::string_view text);

// The fewest insertions, deletions, substitutions and swaps of neighbouring letters that turn one text into the other.
[[nodiscard]] std::size_t edit_distance(std::string_view from, std::string_view to);

// The choice that `written` most likely meant, if one is close.
[[nodiscard]] std::optional<std::string_view> nearest_spelling(std::string_view written,
                                                               std::span<const std::string_view> choices);

// The end of a message: "; did you mean X?", or nothing if there is no X.
[[nodiscard]] std::string did_you_mean(std::optional<std::string_view> meant);
[[nodiscard]] std::string did_you_mean(std::string_view written, std::span<const std::string_view> choices);

}  // namespace rackcast

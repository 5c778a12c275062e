#pragma once

#include <charconv>
#include <cmath>
#include <optional>
#include <string_view>

namespace rackcast {

// The result is empty unless all of the text is one number that the type can hold, without blanks or a plus sign.
template <class Number>
[[nodiscard]] std::optional<Number> whole_text_as(std::string_view text) {
  Number number{};
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
  if (error != std::errc{} || end != text.end()) return std::nullopt;
  return number;
}

[[nodiscard]] inline std::optional<double> whole_text_as_finite(std::string_view text) {
  const std::optional<double> number = whole_text_as<double>(text);
  return number && std::isfinite(*number) ? number : std::nullopt;
}

}  // namespace rackcast

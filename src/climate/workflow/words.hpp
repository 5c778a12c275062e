#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

namespace rackcast {

inline constexpr std::string_view blank_separators = " \t\n";

// The parts of `text` between any of the separators, trimmed, without the empty ones.
[[nodiscard]] std::vector<std::string_view> words_of(std::string_view text,
                                                     std::string_view separators = blank_separators);

// Digits alone: no sign, no blanks, and at most 18.
[[nodiscard]] std::optional<std::int64_t> digits_as_integer(std::string_view text);

// Whether `text` is made of letters, digits and the `others`, and not empty.
[[nodiscard]] bool is_plain_word(std::string_view text, std::string_view others);

}  // namespace rackcast

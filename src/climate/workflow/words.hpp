#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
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

// ". Did you mean X?", or nothing if no choice is close.
[[nodiscard]] std::string spelling_hint(std::string_view written, std::span<const std::string_view> choices);

// The same among a set or a list of strings, or a view of some.
template <class Names>
[[nodiscard]] std::string spelling_hint_among(std::string_view written, const Names& names) {
  return spelling_hint(written, std::vector<std::string_view>(names.begin(), names.end()));
}

// "A, B, ...", with at most `most` names.
[[nodiscard]] std::string first_names(std::vector<std::string> names, std::size_t most);

}  // namespace rackcast

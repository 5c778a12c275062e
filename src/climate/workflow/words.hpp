#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/text.hpp"

namespace rackcast {

inline constexpr std::string_view blank_separators = " \t\n";

// The parts of `text` between any of the separators, trimmed, without the empty ones.
[[nodiscard]] std::vector<std::string_view> words_of(std::string_view text,
                                                     std::string_view separators = blank_separators);

// Reads a text of at most 18 digits, without a sign or blanks.
[[nodiscard]] std::optional<std::int64_t> digits_as_integer(std::string_view text);

// Turns `007` into `7`. Text that is not digits alone stays as it is.
[[nodiscard]] std::string_view without_leading_zeros(std::string_view text);

// Whether `text` is made of letters, digits and the `others`, and not empty.
[[nodiscard]] bool is_plain_word(std::string_view text, std::string_view others);

// `did_you_mean` among a set or a list of strings, or a view of some.
template <class Names>
[[nodiscard]] std::string did_you_mean_among(std::string_view written, const Names& names) {
  return did_you_mean(written, std::vector<std::string_view>(names.begin(), names.end()));
}

// Lists the names as "A, B, ...", with at most `most` names.
[[nodiscard]] std::string first_names(std::vector<std::string> names, std::size_t most);

}  // namespace rackcast

#include "climate/workflow/words.hpp"

#include <algorithm>

#include "base/number_text.hpp"

namespace rackcast {

std::vector<std::string_view> words_of(std::string_view text, std::string_view separators) {
  std::vector<std::string_view> words;
  while (!text.empty()) {
    const std::size_t end = std::min(text.find_first_of(separators), text.size());
    if (const std::string_view word = trim(text.substr(0, end)); !word.empty()) words.push_back(word);
    text.remove_prefix(std::min(end + 1, text.size()));
  }
  return words;
}

std::optional<std::int64_t> digits_as_integer(std::string_view text) {
  if (text.size() > 18) return std::nullopt;
  // With an unsigned type, a minus sign is refused too.
  return whole_text_as<std::uint64_t>(text);
}

std::string_view without_leading_zeros(std::string_view text) {
  return digits_as_integer(text) ? text.substr(std::min(text.find_first_not_of('0'), text.size() - 1)) : text;
}

bool is_plain_word(std::string_view text, std::string_view others) {
  return !text.empty() && std::ranges::all_of(text, [&](char letter) {
    return (letter >= '0' && letter <= '9') || (letter >= 'A' && letter <= 'Z') || (letter >= 'a' && letter <= 'z') ||
           others.contains(letter);
  });
}

std::string first_names(std::vector<std::string> names, std::size_t most) {
  if (names.size() > most) {
    names.resize(most);
    names.emplace_back("...");
  }
  return join(names, ", ");
}

}  // namespace rackcast

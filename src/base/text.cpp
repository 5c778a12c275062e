#include "base/text.hpp"

#include <algorithm>
#include <chrono>
#include <numeric>
#include <ranges>

#include "base/utf8.hpp"

namespace rackcast {
namespace {

char lower_letter(char letter) { return letter >= 'A' && letter <= 'Z' ? static_cast<char>(letter + 32) : letter; }
char upper_letter(char letter) { return letter >= 'a' && letter <= 'z' ? static_cast<char>(letter - 32) : letter; }

}  // namespace

std::string format_arguments(std::string_view pattern, std::format_args arguments) {
  return std::vformat(pattern, arguments);
}

std::string_view trim(std::string_view text) {
  constexpr std::string_view blanks = " \t\r\n";
  const std::size_t first = text.find_first_not_of(blanks);
  if (first == std::string_view::npos) return {};
  return text.substr(first, text.find_last_not_of(blanks) - first + 1);
}

std::string to_lower(std::string_view text) {
  return text | std::views::transform(lower_letter) | std::ranges::to<std::string>();
}

std::string to_upper(std::string_view text) {
  return text | std::views::transform(upper_letter) | std::ranges::to<std::string>();
}

bool equal_ignoring_case(std::string_view left, std::string_view right) {
  return std::ranges::equal(left, right, {}, lower_letter, lower_letter);
}

std::vector<std::string_view> split(std::string_view text, char separator) {
  std::vector<std::string_view> parts;
  for (std::size_t end = text.find(separator); end != std::string_view::npos; end = text.find(separator)) {
    parts.push_back(text.substr(0, end));
    text.remove_prefix(end + 1);
  }
  parts.push_back(text);
  return parts;
}

std::string join(std::span<const std::string> parts, std::string_view separator) {
  return parts | std::views::join_with(separator) | std::ranges::to<std::string>();
}

std::string join(std::span<const std::string_view> parts, std::string_view separator) {
  return parts | std::views::join_with(separator) | std::ranges::to<std::string>();
}

std::string group_thousands(std::string digits) {
  const std::size_t sign = digits.starts_with('-') ? 1 : 0;
  for (std::size_t end = digits.size(); end > sign + 3; end -= 3) digits.insert(end - 3, ",");
  return digits;
}

std::string as_ranges(std::span<const std::size_t> numbers) {
  std::vector<std::string> ranges;
  for (const auto range : std::views::chunk_by(numbers, [](auto one, auto next) { return next == one + 1; })) {
    ranges.push_back(range.size() == 1 ? fmt("{}", range.front()) : fmt("{}-{}", range.front(), range.back()));
  }
  return join(ranges, ",");
}

std::string iso_date(Millis since_1970) { return fmt("{:%F}", std::chrono::sys_time<Millis>(since_1970)); }

std::string iso_instant(Millis since_1970) {
  const std::string text = fmt("{:%FT%T}", std::chrono::sys_time<Millis>(since_1970));
  return since_1970 % one_second == Millis{0} ? text.substr(0, text.rfind('.')) : text;
}

std::string in_quotes(std::string_view text) {
  constexpr std::size_t longest = 80;
  std::size_t kept = std::min(text.size(), longest);
  // Cut between characters, not inside one.
  while (kept > 0 && kept < text.size() && !starts_character(text[kept])) --kept;
  std::string result = "\"";
  for (const char letter : as_utf8(text.substr(0, kept))) {
    const auto code = static_cast<unsigned char>(letter);
    if (code < 0x20U || code == 0x7FU) {
      result += fmt("\\x{:02x}", static_cast<unsigned>(code));
    } else {
      result += letter;
    }
  }
  return result + (kept < text.size() ? "...\"" : "\"");
}

std::size_t edit_distance(std::string_view from, std::string_view to) {
  std::vector<std::size_t> before(to.size() + 1);
  std::vector<std::size_t> previous(to.size() + 1);
  std::vector<std::size_t> current(to.size() + 1);
  std::iota(current.begin(), current.end(), std::size_t{0});
  for (std::size_t row = 1; row <= from.size(); ++row) {
    std::swap(before, previous);
    std::swap(previous, current);
    current[0] = row;
    for (std::size_t column = 1; column <= to.size(); ++column) {
      const std::size_t substitution = from[row - 1] == to[column - 1] ? 0 : 1;
      current[column] = std::min({previous[column] + 1, current[column - 1] + 1, previous[column - 1] + substitution});
      if (row > 1 && column > 1 && from[row - 1] == to[column - 2] && from[row - 2] == to[column - 1]) {
        current[column] = std::min(current[column], before[column - 2] + 1);
      }
    }
  }
  return current.back();
}

std::optional<std::string_view> nearest_spelling(std::string_view written, std::span<const std::string_view> choices) {
  constexpr std::size_t longest_name = 200;
  if (written.size() > longest_name) return std::nullopt;
  const std::string lowered = to_lower(written);
  std::optional<std::string_view> nearest;
  std::size_t least = std::max<std::size_t>(1, written.size() / 3) + 1;
  for (const std::string_view choice : choices) {
    const std::size_t distance = edit_distance(lowered, to_lower(choice));
    if (distance < least) {
      least = distance;
      nearest = choice;
    }
  }
  return nearest;
}

std::string did_you_mean(std::optional<std::string_view> meant) {
  return meant ? fmt("; did you mean {}?", *meant) : "";
}

std::string did_you_mean(std::string_view written, std::span<const std::string_view> choices) {
  return did_you_mean(nearest_spelling(written, choices));
}

}  // namespace rackcast

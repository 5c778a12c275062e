#include "io/text/typed_number.hpp"

#include <algorithm>
#include <array>
#include <string>

#include "base/number_text.hpp"

namespace rackcast {
namespace {

std::size_t leading_digits(std::string_view text) {
  return std::min(text.find_first_not_of("0123456789"), text.size());
}

// Moves the digits before the decimal mark from `text` to `plain`. False if they are grouped wrongly.
bool take_whole_part(std::string_view& text, DecimalMark decimal, std::string& plain) {
  const std::array<std::string_view, 7> marks{
      decimal == DecimalMark::point ? "," : ".", " ", "'", "\u00A0", "\u202F", "\u2009", "\u2019"};
  const std::size_t first_group = leading_digits(text);
  const bool may_be_grouped = first_group >= 1 && first_group <= 3 && text.front() != '0';
  plain += text.substr(0, first_group);
  text.remove_prefix(first_group);
  const auto mark = std::ranges::find_if(marks, [&](std::string_view one) { return text.starts_with(one); });
  if (mark == marks.end()) return true;
  while (text.starts_with(*mark)) {
    text.remove_prefix(mark->size());
    if (leading_digits(text) != 3) return false;
    plain += text.substr(0, 3);
    text.remove_prefix(3);
  }
  return may_be_grouped;
}

}  // namespace

std::optional<double> parse_typed_number(std::string_view text, DecimalMark decimal) {
  if (decimal == DecimalMark::point || !text.contains('.')) {
    if (const auto number = whole_text_as_finite(text)) return number;
  }
  std::string plain;
  for (const std::string_view sign : {"+", "-", "\u2212"}) {
    if (!text.starts_with(sign)) continue;
    text.remove_prefix(sign.size());
    if (sign != "+") plain = "-";
    break;
  }
  if (!take_whole_part(text, decimal, plain)) return std::nullopt;
  if (text.starts_with(decimal == DecimalMark::point ? '.' : ',')) {
    plain += '.';
    text.remove_prefix(1);
  } else if (!text.empty() && text.front() != 'e' && text.front() != 'E') {
    return std::nullopt;
  }
  return whole_text_as_finite(plain.append(text));
}

}  // namespace rackcast

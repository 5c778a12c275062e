#include "cli/text_table.hpp"

#include <algorithm>
#include <cmath>

#include "base/text.hpp"
#include "base/utf8.hpp"

namespace rackcast::cli {
namespace {

std::size_t characters_in(std::string_view text) {
  return static_cast<std::size_t>(std::ranges::count_if(text, starts_character));
}

}  // namespace

std::string printable(std::string text) {
  std::ranges::replace_if(text, [](char byte) { return static_cast<unsigned char>(byte) < 0x20U; }, ' ');
  return text;
}

std::string text_table(const std::vector<TextRow>& rows, std::string_view alignment) {
  std::vector<std::size_t> widths;
  for (const TextRow& row : rows) {
    widths.resize(std::max(widths.size(), row.size()));
    for (std::size_t column = 0; column < row.size(); ++column) {
      widths[column] = std::max(widths[column], characters_in(row[column]));
    }
  }
  std::string table;
  for (const TextRow& row : rows) {
    std::string line;
    for (std::size_t column = 0; column < row.size(); ++column) {
      const std::string padding(widths[column] - characters_in(row[column]), ' ');
      const bool aligns_right = column < alignment.size() && alignment[column] == 'r';
      line += aligns_right ? padding + printable(row[column]) : printable(row[column]) + padding;
      line += "  ";
    }
    table += line.erase(line.find_last_not_of(' ') + 1) + "\n";
  }
  return table;
}

std::string readable(double number) {
  const double size = std::abs(number);
  if (size >= 1000 && size < 1e18) return with_thousands(std::llround(number));
  return fmt("{:.4g}", number);
}

}  // namespace rackcast::cli

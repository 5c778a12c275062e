#include "io/text/csv_writer.hpp"

#include <cmath>

#include "base/text.hpp"
#include "io/text/typed_number.hpp"

namespace rackcast {

CsvWriter& CsvWriter::append(std::string_view written) {
  if (follows_cell_) text_ += ',';
  text_ += written;
  follows_cell_ = true;
  return *this;
}

CsvWriter& CsvWriter::end_row() {
  text_ += '\n';
  follows_cell_ = false;
  return *this;
}

CsvWriter& CsvWriter::cell(double number) { return append(std::isfinite(number) ? fmt("{}", number) : ""); }

CsvWriter& CsvWriter::cell(std::string_view text) {
  const bool is_formula = text.find_first_of("=+-@\t\r") == 0 && !parse_typed_number(text);
  // A semicolon or a tab is the separator of some spreadsheets, where the rest would start a cell of its own.
  const bool needs_quotes = text.find_first_of(",;\t\"\r\n") != std::string_view::npos;
  append(needs_quotes ? "\"" : "");
  if (is_formula) text_ += '\'';
  for (const char letter : text) text_.append(letter == '"' ? 2 : 1, letter);
  if (needs_quotes) text_ += '"';
  return *this;
}

}  // namespace rackcast

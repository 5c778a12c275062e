#pragma once

#include <cstddef>
#include <initializer_list>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace rackcast {

// Splits delimited text into records, as RFC 4180 does. Lines may end in LF, CRLF or CR, and blanks around a field,
// quoted or not, are dropped. Quotes are undone in place, so the fields are views of the text.
class CsvRecords {
 public:
  CsvRecords(std::span<char> text, char separator, std::size_t first_line = 1)
      : text_(text), separator_(separator), next_line_(first_line) {}

  // False at the end of the text.
  bool next();
  [[nodiscard]] std::span<const std::string_view> fields() const { return fields_; }
  // The line on which the record starts.
  [[nodiscard]] std::size_t line() const { return line_; }
  // What is wrong with the quotes of the record's last field; empty if nothing is.
  [[nodiscard]] std::string_view fault() const { return fault_; }

 private:
  [[nodiscard]] bool at_end_of_field() const;
  void skip_blanks();
  std::string_view bare_field();
  std::string_view quoted_field();

  std::span<char> text_;
  char separator_;
  std::size_t position_ = 0;
  std::size_t line_ = 0;
  std::size_t next_line_;
  std::vector<std::string_view> fields_;
  std::string_view fault_;
};

// Removes the first line from `text` and returns it, without its LF, CRLF or CR.
std::string_view take_line(std::string_view& text);

// Whether a field is one of these words, in any letter case.
[[nodiscard]] bool is_any_word(std::string_view field, std::initializer_list<std::string_view> words);

// Lines with text, such as titles, that may stand above the header of a table.
inline constexpr std::size_t most_lines_above_header = 199;

// Split into fields, a line without end would take many times its size.
inline constexpr std::size_t longest_line_bytes = std::size_t{16} << 20U;
void refuse_long_lines(std::string_view text, const std::string& file);

}  // namespace rackcast

#pragma once

#include <concepts>
#include <optional>
#include <string>
#include <string_view>

namespace rackcast {

// Writes CSV text cell by cell. Text that a spreadsheet would run as a formula gets a leading apostrophe.
class CsvWriter {
 public:
  CsvWriter& cell(std::string_view text);
  // With every digit. A number that is not finite leaves the cell empty.
  CsvWriter& cell(double number);
  template <std::integral Integer>
  CsvWriter& cell(Integer number) {
    return append(std::to_string(number));
  }
  template <class Value>
  CsvWriter& cell(const std::optional<Value>& maybe) {
    return maybe ? cell(*maybe) : append("");
  }
  CsvWriter& end_row();

  [[nodiscard]] const std::string& text() const { return text_; }

 private:
  CsvWriter& append(std::string_view written);

  std::string text_;
  bool follows_cell_ = false;
};

}  // namespace rackcast

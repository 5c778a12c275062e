#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/error.hpp"
#include "base/reporter.hpp"
#include "base/time.hpp"

namespace rackcast {

// A column that a reader knows. Letter case does not matter in a header, nor a blank in place of `_`.
struct TableColumn {
  std::string_view name;
  bool is_required = false;
  std::vector<std::string_view> other_names;
};

enum class UnknownColumns {
  warn,             // Refuse only a sure slip for a known column that is absent, such as gpu_usge.
  refuse_misspelt,  // Refuse one within two edits of a known column that is absent, and warn of the others.
  ignore,
};

// A delimited text table as people type or export it (docs/reference/tables.md). A column is given by its position in
// the list of known columns, a row by its position among the rows that are not empty. Every refusal is an InputError
// with the file, the line, the column and the cause.
class TypedTable {
 public:
  TypedTable(const std::filesystem::path& file, std::span<const TableColumn> columns, Warnings& warnings,
             UnknownColumns unknown = UnknownColumns::warn, const std::stop_token& stop = {});
  // From text whose known columns must be UTF-8; `file` only names it in messages.
  TypedTable(std::string text, std::string file, std::span<const TableColumn> columns, Warnings& warnings,
             UnknownColumns unknown = UnknownColumns::warn, const std::stop_token& stop = {});

  [[nodiscard]] std::size_t rows() const { return lines_.size(); }
  [[nodiscard]] bool has(std::size_t column) const { return columns_[column].field.has_value(); }
  // The column's name as the file spells it.
  [[nodiscard]] const std::string& heading(std::size_t column) const { return columns_[column].heading; }
  [[nodiscard]] Place place(std::size_t row) const { return {file_, lines_[row]}; }

  // Each is empty for an empty cell and for an absent column. Anything else of the wrong kind is refused.
  [[nodiscard]] std::string_view text(std::size_t row, std::size_t column) const;
  [[nodiscard]] std::optional<double> number(std::size_t row, std::size_t column) const;
  [[nodiscard]] std::optional<std::int64_t> integer(std::size_t row, std::size_t column) const;
  // A date, as the time since 1970. With `unit`, a plain number is that many units since 1970.
  [[nodiscard]] std::optional<Millis> time(std::size_t row, std::size_t column,
                                           std::optional<Millis> unit = std::nullopt) const;

  // Whether the cell is a number, in any reading.
  [[nodiscard]] bool holds_number(std::size_t row, std::size_t column) const;
  // Reads `digits`, a part of the cell, as `number` reads a whole one; empty if it is no number.
  [[nodiscard]] std::optional<double> number_within(std::size_t row, std::size_t column, std::string_view digits) const;

  // FILE:LINE: COLUMN is "CELL"; CAUSE
  [[noreturn]] void refuse(std::size_t row, std::size_t column, std::string_view cause) const;

 private:
  struct Cell {
    std::uint32_t offset = 0;
    std::uint32_t size = 0;
  };

  struct Column {
    std::string heading;
    bool is_required = false;
    std::optional<std::size_t> field;  // Unset if the table lacks the column.
    std::vector<Cell> cells;
    // What the cells that have only one reading tell about those that have two.
    bool shows_decimal_point = false;
    bool shows_decimal_comma = false;
    bool shows_day_first = false;
    bool shows_month_first = false;
  };

  // A row whose first cell is a word such as "Total".
  struct TotalsLabel {
    std::size_t row = 0;
    std::size_t field = 0;
    std::string_view text;
  };

  void add_row(std::span<const std::string_view> fields, std::size_t line);
  void refuse_other_encodings() const;
  [[nodiscard]] bool stands_among_numbers(const TotalsLabel& label) const;
  void refuse_totals_rows(std::span<const TotalsLabel> labels) const;
  void learn_notation(std::size_t column, const std::stop_token& stop);
  [[nodiscard]] bool is_decimal_mark(char mark) const;

  std::string text_;
  std::string file_;
  char separator_ = ',';
  std::vector<Column> columns_;
  std::vector<std::size_t> lines_;
};

}  // namespace rackcast

#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "base/time.hpp"
#include "model/export.hpp"

namespace rackcast::testing::plain {

// The numbers that are right for one cell: more than one where the model leaves rounding open.
struct Range {
  double low = 0;
  double high = 0;

  Range operator+(const Range& other) const { return {low + other.low, high + other.high}; }
  Range operator-(const Range& other) const { return {low - other.high, high - other.low}; }
};

[[nodiscard]] inline Range exactly(double value) { return {value, value}; }
[[nodiscard]] inline Range exactly(Millis time) { return exactly(in_ms(time)); }
// Halves go up, but one that is a half to within the error of doubles may go either way.
[[nodiscard]] Range rounded(double value);
// For a float column and for a double one. `slack` is added for a difference of large amounts.
[[nodiscard]] Range as_float(double value, double slack = 1e-6);
[[nodiscard]] Range as_double(double value);

using Value = std::variant<std::monostate, Range, std::string>;
inline const Value null_value;

struct Cell {
  std::string_view column;
  Value value;
  int suffix = -1;  // The number of a GPU or a site, where one ends the name.

  [[nodiscard]] std::string name() const;
};

using Row = std::vector<Cell>;
using Rows = std::vector<Row>;

// All that a run gives, in the order of the files.
struct Outcome {
  std::array<Rows, all_tables.size()> tables;
  Row summary;  // Followed by the figures that only warnings give.

  [[nodiscard]] Rows& rows(Table table) { return tables[index_of(table)]; }
  [[nodiscard]] const Rows& rows(Table table) const { return tables[index_of(table)]; }
};

// These throw if the row lacks the column. A number is the middle of its range.
[[nodiscard]] const Value& value_in(const Row& row, std::string_view column);
[[nodiscard]] double number_in(const Row& row, std::string_view column);
[[nodiscard]] const std::string& text_in(const Row& row, std::string_view column);
[[nodiscard]] double column_sum(const Rows& rows, std::string_view column);

// Describes the first cell of `actual` that `expected` does not allow.
[[nodiscard]] std::optional<std::string> first_difference(const Outcome& expected, const Outcome& actual);

}  // namespace rackcast::testing::plain

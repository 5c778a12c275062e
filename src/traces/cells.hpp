#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/error.hpp"
#include "base/time.hpp"
#include "base/utf8.hpp"
#include "io/parquet/column_source.hpp"

namespace rackcast {

class TypedTable;

// The values that a column of a trace may hold.
struct CellRule {
  CellKind also_takes;  // The kind of cell that is accepted besides plain numbers.
  double least;
  double most;
  bool must_be_whole;  // Otherwise an integer is the value rounded down.
  std::string_view demand;
};

inline constexpr Millis longest_duration = 365'250 * one_day;
// This bound is far above any real value, and yet so low that no sum or product overflows.
inline constexpr double largest_amount = 1e15;
// This is 16 TiB. A larger amount of memory is taken to be in kB.
inline constexpr std::int64_t largest_likely_mib = 16'777'216;

inline constexpr CellRule id_rule{CellKind::number, INT32_MIN, INT32_MAX, true,
                                  "a whole number of 32 bits; give larger ids as strings"};
inline constexpr CellRule count_rule{CellKind::number, 0, INT32_MAX, true, "a whole number from 0 to 2,147,483,647"};
inline constexpr CellRule amount_rule{CellKind::number, 0, largest_amount, false, "a number from 0 to 1e15"};
inline constexpr CellRule duration_rule{CellKind::duration, 0, in_ms(longest_duration), false,
                                        "a duration from 0 to 1,000 years, in milliseconds"};
inline constexpr CellRule time_rule{CellKind::time, in_ms(first_time), in_ms(last_time), false,
                                    "a timestamp, or milliseconds since 1970, in the years 1 to 9999"};

// A cell of a text table that must follow `amount_rule`.
[[nodiscard]] double required_amount(const TypedTable& table, std::size_t row, std::size_t column);

// Drops the values that are not there. A column with one value a row, as pandas makes of short lists, becomes lists
// of one value or none.
void make_lists(Column& column);

// The refused cells of one column. Only the first few are listed, since often all rows have the same fault.
class RefusedCells {
 public:
  void add(std::span<const Diagnostic> cells);
  // Whether more cells were refused than are listed, so that looking at further rows would add nothing.
  [[nodiscard]] bool is_full() const { return cells_.size() > most_listed; }
  [[nodiscard]] const std::vector<Diagnostic>& cells() const { return cells_; }
  // Throws a ColumnError.
  void throw_if_any() const;

 private:
  static constexpr std::size_t most_listed = 5;

  std::vector<Diagnostic> cells_;
};

// A refusal of a column's cells. A reader that checks the column batch by batch adds up the `refused` of its batches.
struct ColumnError : InputError {
  ColumnError(const InputError& listed, RefusedCells all) : InputError(listed), refused(std::move(all)) {}

  RefusedCells refused;
};

// Checks the cells of some rows of a table. A null or a NaN becomes the fallback, and without one is refused.
class CellChecker {
 public:
  // The id of the task in a row, for messages.
  using TaskNamer = std::function<std::string(std::size_t)>;

  explicit CellChecker(const ColumnSource& source, std::size_t first_row = 0, TaskNamer task_of = {})
      : source_(source), first_row_(first_row), task_of_(std::move(task_of)) {}

  // These two leave the values in `column.integers` and in `column.reals`.
  void make_integers(Column& column, const CellRule& rule, std::optional<std::int64_t> fallback = {}) const;
  void make_reals(Column& column, const CellRule& rule, std::optional<double> fallback = {}) const;
  // Text stays text; anything else becomes integers.
  void make_ids(Column& column) const;

  // A whole column as it is stored. Refuses a column that is missing or holds lists.
  [[nodiscard]] Column read_flat(std::string_view name) const;
  // A whole column, after `make_reals`.
  [[nodiscard]] std::vector<double> reals(std::string_view name, const CellRule& rule,
                                          std::optional<double> fallback = {}) const;
  // A null becomes "". A column that the table lacks gives an empty vector.
  [[nodiscard]] std::vector<std::string> texts(std::string_view name) const;

  [[noreturn]] void refuse(const Column& column, std::size_t index, std::string_view demand) const;

 private:
  [[nodiscard]] InputError refusal(const Column& column, std::size_t index, std::string_view demand) const;
  void check(const Column& column, const CellRule& rule, bool is_optional) const;

  const ColumnSource& source_;
  std::size_t first_row_;
  TaskNamer task_of_;
};

}  // namespace rackcast

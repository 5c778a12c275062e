#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "base/columns.hpp"
#include "base/error.hpp"

namespace rackcast {

// What a column holds, however it is stored. Times (since 1970) and durations come in milliseconds, rounded down.
enum class CellKind { nothing, number, time, duration, flag, text, other };

// A column, or some rows of it, in memory. Its values are in one of the three vectors: one for each row, also
// for a null, or for a list all its elements that are not null.
struct Column {
  std::string name;
  CellKind kind = CellKind::nothing;
  std::vector<std::int64_t> integers;
  std::vector<double> reals;
  std::vector<std::string> texts;
  std::vector<std::uint8_t> is_present;     // 0 for a null. Empty if there is no null.
  std::vector<std::uint32_t> list_offsets;  // For lists: where each row begins, and the last ends.

  [[nodiscard]] std::size_t size() const { return integers.size() + reals.size() + texts.size(); }
  [[nodiscard]] bool is_null(std::size_t index) const { return !is_present.empty() && is_present[index] == 0; }
  [[nodiscard]] double number(std::size_t index) const {
    return reals.empty() ? static_cast<double>(integers[index]) : reals[index];
  }
  // Any value as text; a whole number has no point or exponent.
  [[nodiscard]] std::string text(std::size_t index) const;

  // Adds the values of a batch, which may have integers where others had reals. Leaves `list_offsets` alone.
  void append(const ColumnView& batch);
  void clear();
};

// A small packed file can stand for any amount of data. This bounds a column that is held in memory whole.
void refuse_large_column(const std::string& file, std::string_view name, std::size_t values, std::size_t text_bytes);

// Reads one column of one piece from its first row on.
class ColumnCursor {
 public:
  virtual ~ColumnCursor() = default;
  [[nodiscard]] virtual CellKind kind() const = 0;
  [[nodiscard]] virtual bool is_list() const = 0;
  // The next `rows` rows, valid until the next call. Lists are read all at once.
  [[nodiscard]] virtual ColumnView next(std::size_t rows) = 0;
};

// A table whose pieces can be read side by side, by any threads. Every failure is an InputError.
class ColumnSource {
 public:
  virtual ~ColumnSource() = default;
  [[nodiscard]] const std::string& file() const { return file_; }
  [[nodiscard]] const std::vector<std::string>& column_names() const { return names_; }
  // Where each piece begins, and the last ends. No piece is empty.
  [[nodiscard]] const std::vector<std::size_t>& piece_offsets() const { return offsets_; }
  // Null if the piece lacks the column.
  [[nodiscard]] virtual std::unique_ptr<ColumnCursor> open(std::size_t piece, std::string_view name) const = 0;
  [[nodiscard]] virtual Place place_of(std::size_t row) const = 0;

  [[nodiscard]] std::size_t rows() const { return piece_offsets().back(); }
  [[nodiscard]] bool has(std::string_view name) const;
  // Refuses a table without the column.
  void require(std::string_view name) const;
  // A whole column. One that is not there is null throughout.
  [[nodiscard]] Column read(std::string_view name) const;

 protected:
  explicit ColumnSource(std::string file) : file_(std::move(file)) {}
  void add_name(std::string name) { names_.push_back(std::move(name)); }
  void add_piece(std::size_t count) { offsets_.push_back(rows() + count); }

 private:
  std::string file_;
  std::vector<std::string> names_;
  std::vector<std::size_t> offsets_{0};
};

// Columns in memory, with the place that each row came from.
class MemoryTable : public ColumnSource {
 public:
  MemoryTable(std::string file, std::vector<Column> columns, std::vector<std::size_t> row_lines);

  [[nodiscard]] std::unique_ptr<ColumnCursor> open(std::size_t piece, std::string_view name) const override;
  [[nodiscard]] Place place_of(std::size_t row) const override;

 private:
  std::vector<Column> columns_;
  std::vector<std::size_t> row_lines_;
};

}  // namespace rackcast

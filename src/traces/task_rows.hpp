#pragma once

#include <array>
#include <boost/unordered/unordered_flat_map.hpp>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "io/parquet/column_source.hpp"
#include "traces/dependencies.hpp"
#include "traces/task_columns.hpp"

namespace rackcast {

// The ids of a task table: numbers, or strings, in which case the tasks are numbered by row. For one thread at a time.
class TaskIds {
 public:
  TaskIds() = default;
  // Refuses a repeated id.
  explicit TaskIds(const ColumnSource& source);

  [[nodiscard]] std::size_t size() const { return numbers_.size(); }
  // The published traces have ids of this form.
  [[nodiscard]] bool are_strings_of_digits() const { return are_strings_of_digits_; }
  [[nodiscard]] std::int32_t number(std::size_t row) const { return static_cast<std::int32_t>(numbers_[row]); }
  // Empty unless the tasks are numbered by row.
  [[nodiscard]] const std::vector<std::string>& words() const { return words_; }
  // The id as the user wrote it, for messages.
  [[nodiscard]] std::string shown(std::size_t row) const;

  // The row `likely` is tried first: rows that refer to tasks mostly do so in order.
  [[nodiscard]] std::optional<std::uint32_t> row_of(std::int64_t id, std::size_t likely = 0) const {
    if (likely < size() && numbers_[likely] == id && words_.empty()) return static_cast<std::uint32_t>(likely);
    return look_up(id);
  }
  [[nodiscard]] std::optional<std::uint32_t> row_of(std::string_view id) const;

 private:
  [[nodiscard]] std::optional<std::uint32_t> look_up(std::int64_t id) const;
  // Gives the first row that repeats an id, if there is one.
  std::optional<std::uint32_t> index_numbers() const;
  void index_words(const ColumnSource& source);

  bool are_strings_of_digits_ = false;
  std::vector<std::int64_t> numbers_;
  // Most tables have rising ids and fragments in the same order, and so never need this map. It is filled on demand.
  mutable boost::unordered_flat_map<std::int32_t, std::uint32_t> rows_by_number_;
  std::vector<std::string> words_;
  boost::unordered_flat_map<std::string, std::uint32_t> rows_by_word_;
};

// Stands for an empty cell in a column of numbers.
inline constexpr std::int64_t not_given = INT64_MIN;

// The cells of a label. Each text is held once, since a million strings would take more memory than their tasks.
struct LabelCells {
  std::vector<std::string> texts;
  std::vector<std::int32_t> codes;  // For each row, an index into `texts` or `no_label`.
};

// A checked task table in file order. Times are milliseconds since 1970. A column that the table lacks is empty.
struct TaskRows {
  TaskIds ids;
  bool has_timestamps = false;   // As opposed to plain numbers for the submissions.
  bool has_own_columns = false;  // Such as node_count, which no trace for OpenDC has.
  bool has_group_columns = false;

  // The columns of numbers, at their positions in `task_columns`. Memory is in the unit of the file.
  std::array<Column, task_columns.size()> numbers;
  std::vector<std::string> names;
  std::array<LabelCells, label_columns.size()> labels;

  std::vector<std::uint32_t> by_submission;  // The rows in order of submission. Ties keep their order.
  std::vector<RowDependency> dependencies;   // Sorted, each once, without a cycle.

  [[nodiscard]] const std::vector<std::int64_t>& submissions() const {
    return numbers[task_column("submission_time")].integers;
  }
};

[[nodiscard]] TaskRows read_task_rows(const ColumnSource& source);

}  // namespace rackcast

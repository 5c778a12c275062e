#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "io/parquet/column_source.hpp"
#include "traces/dependencies.hpp"

namespace rackcast {

// The ids of a task table: numbers, or strings that stand for their row.
class TaskIds {
 public:
  TaskIds() = default;
  // Refuses a repeated id.
  explicit TaskIds(const ColumnSource& source);

  [[nodiscard]] std::size_t size() const { return numbers_.size(); }
  // As the published traces have them.
  [[nodiscard]] bool are_strings_of_digits() const { return are_strings_of_digits_; }
  [[nodiscard]] std::int32_t number(std::size_t row) const { return static_cast<std::int32_t>(numbers_[row]); }
  // Empty unless the tasks are numbered by row.
  [[nodiscard]] const std::vector<std::string>& words() const { return words_; }
  // As the user wrote it, for messages.
  [[nodiscard]] std::string shown(std::size_t row) const;

  // The row `likely` is tried first: rows that refer to tasks mostly do so in order.
  [[nodiscard]] std::optional<std::uint32_t> row_of(std::int64_t id, std::size_t likely = 0) const {
    if (likely < size() && numbers_[likely] == id && words_.empty()) return static_cast<std::uint32_t>(likely);
    return look_up(id);
  }
  [[nodiscard]] std::optional<std::uint32_t> row_of(std::string_view id) const;

 private:
  [[nodiscard]] std::optional<std::uint32_t> look_up(std::int64_t id) const;
  [[nodiscard]] std::size_t slot_of(std::int64_t id) const;
  void index_numbers(const ColumnSource& source);
  void index_words(const ColumnSource& source);

  bool are_strings_of_digits_ = false;
  std::vector<std::int64_t> numbers_;
  std::vector<std::uint32_t> slots_;  // A hash table of the numbers: 1 + the row, or 0.
  std::vector<std::string> words_;
  std::unordered_map<std::string, std::uint32_t> rows_by_word_;
};

inline constexpr std::int64_t not_given = INT64_MIN;

// A checked task table in file order. Times are milliseconds since 1970. An optional column may be empty.
struct TaskRows {
  TaskIds ids;
  bool has_timestamps = false;   // As opposed to plain numbers for the submissions.
  bool has_own_columns = false;  // Such as node_count, which no trace for OpenDC has.
  std::vector<std::int64_t> submission;
  std::vector<std::int64_t> cpu_count;
  std::vector<double> cpu_capacity_mhz;
  std::vector<std::int64_t> memory;  // In the unit of the file.

  std::vector<std::string> names;
  std::vector<std::string> partitions;
  std::vector<std::int64_t> gpu_count;
  std::vector<std::int64_t> node_count;
  std::vector<std::int64_t> deferrable;
  // These four may hold `not_given`.
  std::vector<std::int64_t> duration;
  std::vector<std::int64_t> deadline;
  std::vector<std::int64_t> time_limit;
  std::vector<std::int64_t> recorded_wait;

  std::vector<std::uint32_t> by_submission;  // The rows; ties keep their order.
  std::vector<RowDependency> dependencies;   // Sorted, each once, without a cycle.
};

[[nodiscard]] TaskRows read_task_rows(const ColumnSource& source);

}  // namespace rackcast

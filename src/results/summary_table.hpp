#pragma once

#include <cstddef>
#include <filesystem>
#include <functional>
#include <string_view>
#include <vector>

#include "io/parquet/column_source.hpp"
#include "results/summary.hpp"

namespace rackcast {

// The summary as plain columns, with one row for each run. A column's `kind` is number, flag or text.
struct SummaryTable {
  std::vector<Column> columns;

  [[nodiscard]] std::size_t rows() const { return columns.empty() ? 0 : columns.front().size(); }
  // Null if the table lacks the column.
  [[nodiscard]] const Column* find(std::string_view name) const;
  // Refuses a table that lacks the column.
  [[nodiscard]] const Column& at(std::string_view name) const;
};

// Adds the figures to a table whose columns say which run each row is. Its last column must be `memory_unit`.
void add_figures(SummaryTable& table, const std::function<const RunSummary&(std::size_t)>& summary_of_row);

void write_summary_csv(const SummaryTable& table, const std::filesystem::path& file);
void write_summary_parquet(const SummaryTable& table, const std::filesystem::path& file);
// Refuses a file that is no summary.
[[nodiscard]] SummaryTable read_summary_parquet(const std::filesystem::path& file);

}  // namespace rackcast

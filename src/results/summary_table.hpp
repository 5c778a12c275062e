#pragma once

#include <cstddef>
#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "io/parquet/column_source.hpp"
#include "io/text/csv_writer.hpp"
#include "results/summary.hpp"

namespace rackcast {

// What comparing runs needs, and the columns do not show. It is kept in the footer of summary.parquet, which those of
// release 0.2.0 lack.
struct SummaryNotes {
  // The scenarios are all combinations of lists with these numbers of entries. The first list changes slowest.
  std::vector<std::size_t> list_sizes;
  std::vector<std::string> baseline;                         // That of the experiment, as texts SETTING=VALUE.
  std::optional<std::vector<std::size_t>> unplaceable_rows;  // The runs in which some task fit no host, in order.
  std::string currency;                                      // It is empty if the experiment names none.
};

// The summary as plain columns, with one row for each run. A column's `kind` is number, flag or text. The tables
// of periods and of groups have the same form, and the first has a column of times that are the starts of days.
struct SummaryTable {
  std::vector<Column> columns;
  SummaryNotes notes;

  [[nodiscard]] std::size_t rows() const { return columns.empty() ? 0 : columns.front().size(); }
  // Null if the table lacks the column.
  [[nodiscard]] const Column* find(std::string_view name) const;
  // Refuses a table that lacks the column.
  [[nodiscard]] const Column& at(std::string_view name) const;
};

[[nodiscard]] Column column_of_figures(std::string_view name, SummaryColumn::Type type, std::size_t rows,
                                       const std::function<SummaryValue(std::size_t)>& value_in_row);

// Adds the figures to a table whose columns say which run each row is. Its last column must be `memory_unit`.
void add_figures(SummaryTable& table, const std::function<const RunSummary&(std::size_t)>& summary_of_row);

void write_summary_cell(CsvWriter& csv, const Column& column, std::size_t row);
void write_summary_csv(const SummaryTable& table, const std::filesystem::path& file);
void write_summary_parquet(const SummaryTable& table, const std::filesystem::path& file);
// Refuses a file that is no summary.
[[nodiscard]] SummaryTable read_summary_parquet(const std::filesystem::path& file);

}  // namespace rackcast

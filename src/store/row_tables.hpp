#pragma once

#include <array>
#include <filesystem>
#include <string_view>

#include "results/summary_table.hpp"
#include "store/results_folder.hpp"

namespace rackcast {

// A table of a study that has several rows for each run. A run keeps its rows in the journal, so the table is the same
// after shards, `--resume` and `--summary-only`. A study has the files only if some run has rows.
struct RowTable {
  std::string_view name;
  // The rows of all runs, in the order of scenario and seed.
  SummaryTable (*table_of)(const RunRecords& records);

  [[nodiscard]] std::filesystem::path csv_in(const ResultsLayout& layout) const {
    return (layout.folder / name).concat(".csv");
  }
  [[nodiscard]] std::filesystem::path parquet_in(const ResultsLayout& layout) const {
    return (layout.folder / name).concat(".parquet");
  }
};

[[nodiscard]] SummaryTable period_table_of(const RunRecords& records);
[[nodiscard]] SummaryTable group_table_of(const RunRecords& records);

inline constexpr auto row_tables = std::to_array<RowTable>({{"periods", period_table_of}, {"groups", group_table_of}});

}  // namespace rackcast

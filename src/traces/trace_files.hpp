#pragma once

#include <filesystem>
#include <memory>

#include "base/reporter.hpp"
#include "io/parquet/column_source.hpp"
#include "traces/trace_columns.hpp"

namespace rackcast {

struct WorkloadFiles {
  std::filesystem::path tasks;
  std::filesystem::path fragments;
};

// The first complete pair of files in a workload's folder. Refuses a CSV pair beside a Parquet pair.
[[nodiscard]] WorkloadFiles find_workload_files(const std::filesystem::path& folder);

[[nodiscard]] bool holds_text_workload(const std::filesystem::path& folder);
[[nodiscard]] bool is_text_table(const std::filesystem::path& file);

// A Parquet file, a folder of part files or, by its extension, a text table. If it adds to `problems`, the table serves
// only to find more of them.
[[nodiscard]] std::unique_ptr<ColumnSource> open_trace(const std::filesystem::path& file, TraceTable table,
                                                       Problems& problems, Warnings& warnings);

}  // namespace rackcast

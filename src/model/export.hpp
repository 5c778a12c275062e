#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "base/columns.hpp"
#include "base/ids.hpp"
#include "base/time.hpp"
#include "model/topology.hpp"

namespace rackcast {

enum class Table { host, task, power_source, battery, service, job };
inline constexpr std::array all_tables{Table::host,    Table::task,    Table::power_source,
                                       Table::battery, Table::service, Table::job};

// The table's name in `filesToExport`, which is also its file's name without the ending.
[[nodiscard]] std::string_view table_name(Table table);

struct ColumnSpec {
  std::string_view name;
  ColumnType type;
  bool nullable = false;
  bool is_amount = false;      // Counts since the sample before, or since time zero under `runningTotals`.
  bool is_on_request = false;  // It is written only if a selection names it.
  bool (Topology::*needs)() const = nullptr;  // If this is set, only runs on such a topology have the column.

  [[nodiscard]] bool is_in_runs_on(const Topology& topology) const { return needs == nullptr || (topology.*needs)(); }
};

// A table's columns in the standard order. Those of the host table lack the GPU blocks, and those of the job table the
// footprint.
[[nodiscard]] std::span<const ColumnSpec> standard_columns(Table table);
// Each name gets the GPU's number appended.
[[nodiscard]] std::span<const ColumnSpec> gpu_block_columns();
[[nodiscard]] std::span<const ColumnSpec> footprint_columns();

// An index into `standard_columns`.
using ColumnIndex = std::uint8_t;

// Finds a column by its current or an older name, in any letter case and with blanks for underscores.
[[nodiscard]] std::optional<ColumnIndex> find_column(Table table, std::string_view written);

struct TableExport {
  bool is_wanted = true;
  // The chosen columns in the file's order, without repeats. If it is unset, all columns are written but
  // those on request.
  std::optional<std::vector<ColumnIndex>> selection;
  bool operator==(const TableExport&) const = default;
};

struct ExportModel {
  Millis interval{300'000};
  std::array<TableExport, all_tables.size()> tables;
  bool running_totals = false;
  bool task_footprint = false;

  [[nodiscard]] bool wants(Table table) const { return tables[index_of(table)].is_wanted; }
  // The selection, followed by the columns that every file of this table has.
  [[nodiscard]] std::vector<ColumnIndex> columns(Table table) const;
  bool operator==(const ExportModel&) const = default;
};

}  // namespace rackcast

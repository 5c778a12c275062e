#include <algorithm>
#include <unordered_map>

#include "base/text.hpp"
#include "io/parquet_reader.hpp"
#include "load/imports/imported_workload.hpp"
#include "load/traces/cells.hpp"

namespace rackcast {
namespace {

using RowsById = std::unordered_map<std::int64_t, std::uint32_t>;

constexpr double wta_unknown = -1;
constexpr CellRule wta_time_rule{CellKind::time, wta_unknown, time_rule.most, false, "milliseconds, or -1 for unknown"};
constexpr CellRule wta_runtime_rule{CellKind::duration, wta_unknown, duration_rule.most, false,
                                    "at most 1,000 years in milliseconds, or -1 for unknown"};
constexpr CellRule wta_cores_rule{CellKind::number, wta_unknown, INT32_MAX, false,
                                  "a number of cores, or -1 for unknown"};

// Ids are often hashes of 60 bits, which a double would have rounded.
void make_wta_ids(Column& column, const CellChecker& checker) {
  const double most = column.reals.empty() ? 0x1p63 : 0x1p53;
  checker.make_integers(column,
                        {CellKind::number, -most, most, true, "a whole number, in a column of 64-bit integers"});
}

void add_wta_parents(const ColumnSource& table, const CellChecker& checker, const RowsById& rows_by_id,
                     ImportedWorkload& workload, Warnings& warnings) {
  Column parents = table.read("parents");
  make_lists(parents);
  make_wta_ids(parents, checker);
  std::size_t dropped = 0;
  std::int64_t first_dropped = 0;
  for (std::uint32_t row = 0; row < table.rows(); ++row) {
    for (std::size_t index = parents.list_offsets[row]; index < parents.list_offsets[row + 1]; ++index) {
      if (const auto parent = rows_by_id.find(parents.integers[index]); parent != rows_by_id.end()) {
        workload.add_dependency(parent->second, row);
      } else if (dropped++ == 0) {
        first_dropped = parents.integers[index];
      }
    }
  }
  if (dropped == 0) return;
  warnings.add({table.file()},
               fmt("dropped {} that the trace does not have, first {}", count_of(dropped, "parent"), first_dropped));
}

}  // namespace

void read_wta(const std::filesystem::path& folder, ImportedWorkload& workload, const Sinks& sinks) {
  const std::filesystem::path parts = folder / "tasks" / "schema-1.0";
  if (std::error_code error; !std::filesystem::is_directory(parts, error)) {
    throw InputError({folder.string()},
                     "a trace of the Workflow Trace Archive is a folder with tasks/schema-1.0 in it");
  }
  const ParquetReader table(parts);
  for (const char* name : {"id", "ts_submit", "runtime", "resource_amount_requested"}) table.require(name);
  Column ids = CellChecker(table).read_flat("id");
  make_wta_ids(ids, CellChecker(table));
  const CellChecker checker(table, 0, [&](std::size_t row) { return ids.text(row); });
  const std::vector<double> submissions_ms = checker.reals("ts_submit", wta_time_rule, wta_unknown);
  const std::vector<double> runtimes_ms = checker.reals("runtime", wta_runtime_rule, wta_unknown);
  const std::vector<double> cores = checker.reals("resource_amount_requested", wta_cores_rule, wta_unknown);

  const Place place{table.file()};
  RowsById rows_by_id;
  for (std::uint32_t row = 0; row < table.rows(); ++row) {
    throw_if_stopped(sinks.stop);
    if (!rows_by_id.try_emplace(ids.integers[row], row).second) {
      CellChecker(table).refuse(ids, row, "different from the id of every earlier task");
    }
    workload.add({.name = ids.text(row),
                  .submission_ms = std::max(submissions_ms[row], 0.0),
                  .duration_ms = std::max(runtimes_ms[row], 1.0),
                  .cpu_count = std::max(cores[row], 1.0)},
                 place);
  }
  workload.account().records = table.rows();
  add_wta_parents(table, checker, rows_by_id, workload, sinks.warnings);

  const auto warn_of_unknown = [&](std::string_view name, const std::vector<double>& values, std::string_view taken) {
    const auto count = static_cast<std::size_t>(std::ranges::count_if(values, [](double value) { return value < 0; }));
    if (count > 0)
      sinks.warnings.add(place, fmt("{} is unknown for {}; it counts as {}", name, count_of(count, "task"), taken));
  };
  warn_of_unknown("ts_submit", submissions_ms, "0");
  warn_of_unknown("runtime", runtimes_ms, "1 ms");
}

}  // namespace rackcast

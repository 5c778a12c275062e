#pragma once

#include <array>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "io/files/fingerprint.hpp"
#include "io/json/json.hpp"
#include "model/export.hpp"
#include "results/group_rows.hpp"
#include "results/period_rows.hpp"
#include "results/run_warnings.hpp"
#include "results/summary.hpp"

namespace rackcast {

// The format of everything in the journal folder. Files of another format are not read, and their runs are made again.
inline constexpr std::int64_t journal_format = 1;

// The last release that changed what some inputs give. `--resume` takes over the runs of every release since, so this
// stays as it is when the program's version rises. Raise it with a corrected result. A new figure of the summary
// needs no new revision; see `SummaryColumn::is_used`.
inline constexpr std::string_view results_revision = "0.3.0";

// The bytes of a run's tables, in the order of `all_tables`; 0 for one that it does not export.
using TableSizes = std::array<std::int64_t, all_tables.size()>;

// Whether a Parquet file is complete, as far as its last bytes show.
[[nodiscard]] bool is_whole_parquet(const std::filesystem::path& file);
[[nodiscard]] TableSizes table_sizes_in(const std::filesystem::path& folder);

// What a run gives, beside its tables.
struct RunResult {
  RunSummary summary;
  std::vector<RunWarning> warnings;
  std::string charts;  // See `ChartData::text_for`. Most runs of a large study have none.
  std::vector<PeriodRow> periods;
  std::string cost_basis;  // See `cost_basis_of`.
  std::vector<GroupRow> groups;
  bool operator==(const RunResult&) const = default;
};

// A finished run: one line of a journal.
struct RunRecord : RunResult {
  std::int64_t scenario = 0;
  std::int64_t seed = 0;
  Fingerprint inputs;                // Of its settings, the content of its traces, and `results_revision`.
  std::optional<TableSizes> tables;  // Unset if its folder does not hold its tables.
  bool was_asked_for = false;        // Whether `run --scenario` has named it, so that the report keeps its charts.

  // The first of the run's tables that is not as the run left it.
  [[nodiscard]] std::optional<std::filesystem::path> damaged_table_in(const std::filesystem::path& folder) const;
  [[nodiscard]] bool has_tables_in(const std::filesystem::path& folder) const {
    return tables && !damaged_table_in(folder);
  }
  bool operator==(const RunRecord&) const = default;
};

// Both give a line without its line end. A journal starts with the heading.
[[nodiscard]] std::string journal_heading(std::span<const SummaryColumn> columns = summary_columns());
[[nodiscard]] std::string journal_line(const RunRecord& record);

// Passes over torn and damaged lines. A file that is not there has no records. Figures are found by the names in the
// heading, so the summary can gain columns.
void read_journal(const std::filesystem::path& file, const std::function<void(RunRecord)>& on_record);

}  // namespace rackcast

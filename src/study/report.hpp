#pragma once

#include <cstddef>
#include <filesystem>
#include <string>
#include <vector>

#include "store/study_files.hpp"

namespace rackcast {

inline constexpr std::size_t most_charted_runs = 32;

// All runs of a small study get charts. In a larger study, the first runs of some evenly spread scenarios get them.
[[nodiscard]] bool gets_charts(const RunGrid& grid, std::size_t run);

// The runs that the report recommends, which should therefore have charts.
[[nodiscard]] std::vector<std::size_t> featured_runs_of(const SummaryTable& summary);

struct ReportChoices {
  std::vector<std::string> baseline;  // See `BaselineRuns`. If this is empty: that of the experiment, or scenario 0.
  std::vector<std::size_t> first_scenarios;  // Their charts go before all others but those of the featured runs.
};

// Writes the report without any choices. This is the `ReportWriter` of every command.
void write_study_report(const StudyResults& results, const RunGrid& grid, const RunRecords& records,
                        Warnings& warnings);

// Writes the report of a finished study again, from its folder alone, and returns the file.
std::filesystem::path rewrite_study_report(const std::filesystem::path& folder, const ReportChoices& choices,
                                           const Reporter& reporter);
// The same for a caller who holds the folder's lock.
void rewrite_locked_report(const ResultsLayout& layout, const ReportChoices& choices, const Reporter& reporter);

}  // namespace rackcast

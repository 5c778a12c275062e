#pragma once

#include <cstddef>
#include <filesystem>
#include <string_view>

#include "store/study_files.hpp"

namespace rackcast {

inline constexpr std::size_t most_charted_runs = 32;

// All runs of a small study get charts. In a larger study, the first runs of some evenly spread scenarios get them.
[[nodiscard]] bool gets_charts(const RunGrid& grid, std::size_t run);

// Writes the report with scenario 0 as its baseline. This is the `ReportWriter` of every command.
void write_study_report(const StudyResults& results, const RunGrid& grid, const RunRecords& records,
                        Warnings& warnings);

// Writes the report of a finished study again, from its folder alone, and returns the file. `baseline` is a
// scenario's number, or PATH=VALUE.
std::filesystem::path rewrite_study_report(const std::filesystem::path& folder, std::string_view baseline,
                                           const Reporter& reporter);

}  // namespace rackcast

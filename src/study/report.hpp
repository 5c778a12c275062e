#pragma once

#include <cstddef>
#include <filesystem>
#include <string_view>

#include "store/study_files.hpp"

namespace rackcast {

inline constexpr std::size_t most_digests = 32;

// All runs of a small study get a digest. In a larger one, the first runs of scenarios spread evenly over it do.
[[nodiscard]] bool gets_digest(const RunGrid& grid, std::size_t run);

// Under a ResultsLock. `baseline` is a scenario's number, or PATH=VALUE.
void write_study_report(const StudyResults& results, const RunGrid& grid, const RunRecords& records, Warnings& warnings,
                        std::string_view baseline = "0");

// Writes the report of a finished study again, from its folder alone. Returns the file.
std::filesystem::path rewrite_study_report(const std::filesystem::path& folder, std::string_view baseline,
                                           const Reporter& reporter);

}  // namespace rackcast

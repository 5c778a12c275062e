#pragma once

#include <filesystem>

#include "base/reporter.hpp"
#include "store/study_files.hpp"

namespace rackcast {

// Writes the files about a whole study from what its shards have left, as one process would have. It reads no input.
// It refuses a study with missing runs, and names their shards.
StudyResults gather_study(const std::filesystem::path& folder, const Reporter& reporter,
                          const ReportWriter& write_report);

}  // namespace rackcast

#pragma once

#include <string>

#include "store/study_files.hpp"

namespace rackcast::cli {

// For a single run, the text has every figure. For several runs, it is what `compare` shows by default, cut short
// if it is long. A last line says where the results are; without `shows_summary` it is all.
[[nodiscard]] std::string results_text(const StudyResults& results, bool shows_summary, Warnings& warnings);

}  // namespace rackcast::cli

#pragma once

#include <string>

#include "store/study_files.hpp"

namespace rackcast::cli {

// For a single run, the text has every figure. For several runs, it has the settings that set each apart, their main
// figures, and the range of those figures. A last line says where the results are; without `shows_summary` it is all.
[[nodiscard]] std::string results_text(const StudyResults& results, bool shows_summary);

}  // namespace rackcast::cli

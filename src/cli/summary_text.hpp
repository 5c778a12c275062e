#pragma once

#include <string>

#include "store/study_files.hpp"

namespace rackcast::cli {

// Every figure of one run; of several, what sets each apart with its main figures, and the range of those.
// A last line says where the results are, and stands alone without `shows_summary`.
[[nodiscard]] std::string results_text(const StudyResults& results, bool shows_summary);

}  // namespace rackcast::cli

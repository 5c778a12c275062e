#pragma once

#include <vector>

#include "results/report/study_page.hpp"
#include "results/summary_table.hpp"

namespace rackcast {

// How the report names each column of the summary that says which run a row is.
[[nodiscard]] std::vector<SettingLabel> label_settings(const SummaryTable& summary);

}  // namespace rackcast

#pragma once

#include <vector>

#include "results/report/study_page.hpp"
#include "results/summary_table.hpp"

namespace rackcast {

// How the report names each column of the summary that says which run a row is.
[[nodiscard]] std::vector<SettingLabel> label_settings(const SummaryTable& summary);

// The summary as a report may show it. A swept object stands in the summary as the user wrote it, with any keys that
// rackcast does not use, such as a token for another tool. Here it has only the keys of the schema.
[[nodiscard]] SummaryTable public_summary_of(SummaryTable summary);

}  // namespace rackcast

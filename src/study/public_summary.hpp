#pragma once

#include "results/summary_table.hpp"

namespace rackcast {

// The summary as a report may show it. A swept object stands in the summary as the user wrote it, with any keys that
// rackcast does not use, such as a token for another tool. Here it has only the keys of the schema.
[[nodiscard]] SummaryTable public_summary_of(SummaryTable summary);

}  // namespace rackcast

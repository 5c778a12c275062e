#pragma once

#include "results/summary_table.hpp"
#include "store/results_folder.hpp"

namespace rackcast {

// The columns of periods.csv and periods.parquet, in the order of scenario, seed and period.
[[nodiscard]] SummaryTable period_table_of(const RunRecords& records);

}  // namespace rackcast

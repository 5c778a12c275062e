#pragma once

#include <vector>

#include "base/reporter.hpp"
#include "io/parquet/column_source.hpp"
#include "model/failures.hpp"
#include "model/series.hpp"
#include "traces/trace_columns.hpp"

namespace rackcast {

// A plant can give more than its peak power on a cold, bright day, but never twice as much.
inline constexpr double highest_capacity_factor = 2;

// The table is that of a carbon, price, budget or plant trace.
[[nodiscard]] Series read_series_trace(const ColumnSource& source, TraceTable table);
[[nodiscard]] std::vector<Outage> read_failure_trace(const ColumnSource& source, Warnings& warnings);

}  // namespace rackcast

#pragma once

#include <vector>

#include "base/reporter.hpp"
#include "io/parquet/column_source.hpp"
#include "model/failures.hpp"
#include "model/series.hpp"

namespace rackcast {

// A plant can give more than its peak power on a cold, bright day, but never twice as much.
inline constexpr double highest_capacity_factor = 2;

[[nodiscard]] Series read_carbon_trace(const ColumnSource& source);
[[nodiscard]] Series read_price_trace(const ColumnSource& source);
[[nodiscard]] Series read_budget_trace(const ColumnSource& source);
[[nodiscard]] Series read_plant_trace(const ColumnSource& source);
[[nodiscard]] std::vector<Outage> read_failure_trace(const ColumnSource& source, Warnings& warnings);

}  // namespace rackcast

#pragma once

#include <vector>

#include "base/reporter.hpp"
#include "io/parquet/column_source.hpp"
#include "model/failures.hpp"
#include "model/series.hpp"

namespace rackcast {

[[nodiscard]] Series read_carbon_trace(const ColumnSource& source);
[[nodiscard]] Series read_price_trace(const ColumnSource& source);
[[nodiscard]] Series read_budget_trace(const ColumnSource& source);
[[nodiscard]] std::vector<Outage> read_failure_trace(const ColumnSource& source, Warnings& warnings);

}  // namespace rackcast

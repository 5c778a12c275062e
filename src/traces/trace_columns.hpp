#pragma once

#include <vector>

#include "base/reporter.hpp"
#include "io/parquet/column_source.hpp"
#include "io/text/typed_table.hpp"

namespace rackcast {

enum class TraceTable { tasks, fragments, carbon, price, budget, plant, failures };

enum class TraceCell { id, id_list, number, price, time, flag, text, labels, unused };

struct TraceColumn {
  TableColumn heading;
  TraceCell type;
};

// Every column that a table may have. The required columns come first, and the first of a workload's is the id.
[[nodiscard]] std::vector<TraceColumn> trace_columns(TraceTable table);

// Unknown columns are ignored, so a misspelt optional one would silently leave its default in place. Such a
// column is refused, except that a misspelt `name`, which changes no figure, gets a warning.
void check_column_spelling(const ColumnSource& source, TraceTable table, Warnings& warnings);

}  // namespace rackcast

#pragma once

#include <filesystem>

#include "base/reporter.hpp"
#include "io/parquet/column_source.hpp"
#include "traces/trace_columns.hpp"

namespace rackcast {

// Gives the cells of a text table their types. Their values are checked later, as those of a Parquet file are. A cell
// of the wrong type is added to `problems` and gets a harmless value, so that those checks can still be made.
[[nodiscard]] MemoryTable read_text_trace(const std::filesystem::path& file, TraceTable table, Problems& problems,
                                          Warnings& warnings);

}  // namespace rackcast

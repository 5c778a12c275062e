#pragma once

#include <filesystem>

#include "base/sinks.hpp"
#include "io/column_source.hpp"
#include "load/traces/trace_files.hpp"

namespace rackcast {

// Gives the cells of a text table their types. Their values are checked later, as those of a Parquet file are.
[[nodiscard]] MemoryTable read_text_trace(const std::filesystem::path& file, TraceTable table, Warnings& warnings);

}  // namespace rackcast

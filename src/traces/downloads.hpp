#pragma once

#include <string>
#include <string_view>

#include "base/reporter.hpp"
#include "io/parquet/column_source.hpp"
#include "traces/trace_columns.hpp"

namespace rackcast {

// Turns the CSV file of a data service into the columns of a trace.
using DownloadReader = MemoryTable (*)(std::string text, const std::string& file, Warnings& warnings);

// The reader for a download of Electricity Maps, the British carbon intensity service, ENTSO-E or PVGIS, each of which
// is known by its header. Null for any other table.
[[nodiscard]] DownloadReader reader_of_download(std::string_view text, TraceTable table);

}  // namespace rackcast

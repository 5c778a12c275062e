#pragma once

#include <string>
#include <string_view>

#include "base/reporter.hpp"
#include "io/parquet/column_source.hpp"

namespace rackcast {

// Whether the start of a text, in lower case and with blanks for underscores, is that of a download of the European
// Commission's PVGIS.
[[nodiscard]] bool looks_like_pvgis(std::string_view start);

// Turns its hourly CSV file into the columns of a plant's trace.
[[nodiscard]] MemoryTable read_pvgis(std::string text, const std::string& file, Warnings& warnings);

}  // namespace rackcast

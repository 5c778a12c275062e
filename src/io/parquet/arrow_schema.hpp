#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "io/parquet/parquet_types.hpp"

namespace rackcast {

// What Arrow knows of a top-level column, and Parquet's own types cannot say.
struct ArrowField {
  std::string name;
  std::optional<StoredTimeStep> duration_scale;  // Only for a duration.
  std::string extension;                         // Such as "pandas.period", or empty.
};

// The fields of a schema in Arrow's IPC format. The library's own reader gives up on the whole schema if one field
// has a type that it does not know, such as the 128-bit integers of polars, and the units of the other fields would
// be lost with it. Throws std::runtime_error for a damaged schema.
[[nodiscard]] std::vector<ArrowField> arrow_fields(std::string_view message);

}  // namespace rackcast

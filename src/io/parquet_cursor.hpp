#pragma once

#include <cstdint>
#include <exception>
#include <memory>
#include <string>

#include "io/column_source.hpp"

namespace parquet {
class ColumnReader;
}

namespace rackcast {

// The length of one stored step of time: `multiplier` / `divisor` milliseconds.
struct TimeScale {
  std::int64_t multiplier = 1;
  std::int64_t divisor = 1;
};

// What the Parquet reader knows of a column besides its Parquet type.
struct StoredColumn {
  std::string file;
  std::string name;
  std::size_t levels = 0;  // Its values, nulls and empty lists.
  bool is_timedelta = false;
  TimeScale timedelta_scale;
};

// Decodes a column chunk that is flat or a list.
[[nodiscard]] std::unique_ptr<ColumnCursor> make_parquet_cursor(std::shared_ptr<parquet::ColumnReader> reader,
                                                                StoredColumn column);

[[nodiscard]] InputError damaged_parquet(const std::string& file, const std::exception& cause);

}  // namespace rackcast

#pragma once

#include <exception>
#include <memory>
#include <optional>
#include <string>

#include "io/parquet/parquet_types.hpp"

namespace arrow {
class MemoryPool;
}

namespace parquet {
class ColumnReader;
}

namespace rackcast {

// What the Parquet reader knows of a column besides its Parquet type.
struct StoredColumn {
  std::string file;
  std::string name;
  std::size_t levels = 0;  // Its values, nulls and empty lists.
  std::optional<StoredTimeStep> timedelta_scale;
  std::shared_ptr<arrow::MemoryPool> page_memory;  // The one that its reader was opened with.
};

// Memory for the unpacked pages of one column chunk. It has a limit, since a page may claim any size.
[[nodiscard]] std::shared_ptr<arrow::MemoryPool> make_page_memory();

// Decodes a column chunk that is flat or a list.
[[nodiscard]] std::unique_ptr<ColumnCursor> make_parquet_cursor(std::shared_ptr<parquet::ColumnReader> reader,
                                                                StoredColumn column);

// The refusal for an exception that came while a file was read. It calls the file damaged only if neither the machine
// nor the library is at fault, since users delete a damaged file.
[[nodiscard]] InputError parquet_failure(const std::string& file, const std::exception& cause);

}  // namespace rackcast

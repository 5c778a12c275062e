#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <variant>

namespace rackcast {

// A timestamp is milliseconds since 1970, in UTC. It is held as an int64, and a boolean as a uint8.
enum class ColumnType { int32, int64, float32, float64, string, boolean, timestamp };

struct Field {
  std::string name;
  ColumnType type = ColumnType::int64;
  bool nullable = false;
  bool is_list = false;  // Each row holds a list of values. A list is never null.
};

using ColumnValues =
    std::variant<std::span<const std::int32_t>, std::span<const std::int64_t>, std::span<const float>,
                 std::span<const double>, std::span<const std::string_view>, std::span<const std::uint8_t>>;

// Rows are built and written in batches of this size. Such a batch is still in the cache when it is written, and is the
// smallest whose columns the writer of Parquet encodes side by side.
inline constexpr std::size_t rows_per_batch = 2048;

// The rows of one column, borrowed.
struct ColumnView {
  ColumnValues values;                          // There is a value for each row, even for a null.
  std::span<const std::uint8_t> is_present;     // Holds 0 for a null. It may be empty if no row is null.
  std::span<const std::uint32_t> list_offsets;  // For lists: where each row begins in `values`, and the last ends.
};

}  // namespace rackcast

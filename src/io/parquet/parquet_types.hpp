#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "base/units.hpp"
#include "io/parquet/column_source.hpp"

namespace parquet {
class ColumnDescriptor;
struct Int96;
}  // namespace parquet

// What Parquet's logical types mean. The library presents the older "converted" types as logical ones.
namespace rackcast {

// The length of one stored step of time: `multiplier` / `divisor` milliseconds.
struct StoredTimeStep {
  std::int64_t multiplier = 1;
  std::int64_t divisor = 1;
};

// How stored values become numbers.
enum class StoredAs { plain, without_sign, scaled_time, decimal, half_float, interval };

struct ColumnMeaning {
  CellKind kind = CellKind::other;
  StoredAs stored_as = StoredAs::plain;
  StoredTimeStep time_scale;
  int decimal_places = 0;
};

[[nodiscard]] ColumnMeaning meaning_of(const parquet::ColumnDescriptor& descriptor,
                                       std::optional<StoredTimeStep> timedelta_scale);

// A stored time in milliseconds, rounded down.
[[nodiscard]] inline std::int64_t in_whole_ms(std::int64_t stored, StoredTimeStep scale) {
  if (scale.divisor > 1) return stored / scale.divisor - (stored % scale.divisor < 0 ? 1 : 0);
  return static_cast<std::int64_t>(std::clamp<Int128>(Int128{stored} * scale.multiplier, INT64_MIN, INT64_MAX));
}
[[nodiscard]] std::int64_t in_whole_ms(const parquet::Int96& stored);

// The double that is nearest to a stored decimal.
[[nodiscard]] double decimal_value(std::int64_t unscaled, int places);
[[nodiscard]] double decimal_value(std::string_view big_endian, int places);
// Infinite for an interval with months, which have no fixed length.
[[nodiscard]] double interval_ms(std::string_view bytes);
[[nodiscard]] double half_float_value(std::string_view bytes);
[[nodiscard]] std::string uuid_text(std::string_view bytes);

}  // namespace rackcast

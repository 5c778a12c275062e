#pragma once

#include <cstddef>
#include <optional>
#include <set>

#include "base/time.hpp"
#include "io/text/typed_table.hpp"

namespace rackcast {

// Reads ENTSO-E's market time units, such as "26.10.2025 02:00 - 26.10.2025 03:00". They are local times, day first, in
// the zone that the column's heading names.
//
// Each of those zones but UTC has the European Union's summer time, from 01:00 UTC on the last Sunday of March to the
// same time on the last Sunday of October. So one local hour of spring does not exist, and one of autumn comes twice.
// The newer form marks such a time with "(CEST)" or "(CET)". Without a mark, its first row is the one in summer time.
class MarketClock {
 public:
  MarketClock(const TypedTable& table, std::size_t column);

  // As the time since 1970; empty for a time that spring skips. Call it once for each row, in the file's order.
  [[nodiscard]] std::optional<Millis> start_of_period(std::size_t row);

 private:
  const TypedTable& table_;
  std::size_t column_;
  std::optional<Millis> winter_offset_;  // Empty for UTC.
  std::set<Millis> awaiting_repeat_;     // The local times of autumn that were seen in summer time only.
};

}  // namespace rackcast

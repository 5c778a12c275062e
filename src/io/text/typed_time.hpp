#pragma once

#include <optional>
#include <string_view>

#include "base/time.hpp"

namespace rackcast {

// How to read "03/04/2025". With `unstated`, no date of that form is read.
enum class DateOrder { unstated, day_first, month_first };

// A date as people type it, as the time since 1970: "2025-03-12", "2025/3/12", "12 Mar 2025", "March 12, 2025" or, with
// an order, "12.03.2025". A time of day and a zone may follow: "T17:35:17.25+01:00", " 5:35 PM". Without a zone it is
// UTC. Empty for anything else, and for a day that does not exist.
[[nodiscard]] std::optional<Millis> parse_typed_time(std::string_view text, DateOrder order = DateOrder::unstated);

// A date that stands alone, as in an experiment. "13.03.2025" is read, but "03.04.2025" has two readings and is not.
[[nodiscard]] std::optional<Millis> parse_unambiguous_time(std::string_view text);

// The start of a day of the years 1 to 9999; empty if there is no such day.
[[nodiscard]] std::optional<Millis> start_of_day(int year, int month, int day);

}  // namespace rackcast

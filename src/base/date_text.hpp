#pragma once

#include <string>

#include "base/time.hpp"

namespace rackcast {

// The years 1 to 9999, as times since 1970.
inline constexpr Millis first_time{-62'135'596'800'000};
inline constexpr Millis last_time{253'402'300'799'999};

// A time as a calendar and a clock in UTC show it.
struct CivilTime {
  int year;
  int month;
  int day;
  int hour;
  int minute;
  int second;
  int millisecond;
};

[[nodiscard]] CivilTime civil_time(Millis since_1970);
// "2024-03-01".
[[nodiscard]] std::string iso_date(Millis since_1970);
// "2024-03-01T12:00:00", with milliseconds if there are any.
[[nodiscard]] std::string iso_instant(Millis since_1970);

}  // namespace rackcast

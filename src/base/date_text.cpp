#include "base/date_text.hpp"

#include "base/text.hpp"

namespace rackcast {

CivilTime civil_time(Millis since_1970) {
  const auto days = std::chrono::floor<std::chrono::days>(since_1970);
  const std::chrono::year_month_day date{std::chrono::sys_days(days)};
  const auto ms = static_cast<int>((since_1970 - days).count());
  return {.year = int{date.year()},
          .month = static_cast<int>(unsigned{date.month()}),
          .day = static_cast<int>(unsigned{date.day()}),
          .hour = ms / 3'600'000,
          .minute = ms / 60'000 % 60,
          .second = ms / 1000 % 60,
          .millisecond = ms % 1000};
}

std::string iso_date(Millis since_1970) {
  const CivilTime time = civil_time(since_1970);
  return fmt("{:04}-{:02}-{:02}", time.year, time.month, time.day);
}

std::string iso_instant(Millis since_1970) {
  const CivilTime time = civil_time(since_1970);
  return fmt("{}T{:02}:{:02}:{:02}{}", iso_date(since_1970), time.hour, time.minute, time.second,
             time.millisecond != 0 ? fmt(".{:03}", time.millisecond) : "");
}

}  // namespace rackcast

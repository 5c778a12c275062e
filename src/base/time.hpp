#pragma once

#include <chrono>
#include <cstdint>

namespace rackcast {

using Millis = std::chrono::duration<std::int64_t, std::milli>;

// Later than any real time, and small enough that two of them can be added.
inline constexpr Millis never{std::int64_t{1} << 61};

// The first and the last instant of the years 1 to 9999, as times since 1970.
inline constexpr Millis first_time{-62'135'596'800'000};
inline constexpr Millis last_time{253'402'300'799'999};

inline constexpr Millis one_ms{1};
inline constexpr Millis one_second{1000};
inline constexpr Millis quarter_hour{900'000};
inline constexpr Millis one_hour{3'600'000};
inline constexpr Millis one_day{86'400'000};
inline constexpr Millis one_year = 365 * one_day;

[[nodiscard]] constexpr double in_ms(Millis time) { return static_cast<double>(time.count()); }
[[nodiscard]] constexpr double in_seconds(Millis time) { return in_ms(time) / 1000; }

// `ms` must be a whole number. A number that is too large for a time becomes `never`.
[[nodiscard]] constexpr Millis millis_or_never(double ms) {
  return ms < in_ms(never) ? Millis{static_cast<std::int64_t>(ms)} : never;
}

[[nodiscard]] constexpr Millis later_by(Millis time, Millis span) {
  return span >= never || time + span >= never ? never : time + span;
}

[[nodiscard]] constexpr Millis round_down(Millis time, Millis step) {
  const Millis rest = time % step;
  return time - rest - (rest < Millis{0} ? step : Millis{0});
}

[[nodiscard]] constexpr Millis round_up(Millis time, Millis step) { return -round_down(-time, step); }

}  // namespace rackcast

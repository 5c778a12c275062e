#pragma once

#include <cmath>
#include <cstdint>

namespace rackcast {

// Power is rounded once, to nanowatts, and summed as integers: no order of addition changes a bit.
// A nanowatt for a millisecond is a picojoule.
__extension__ using Int128 = __int128;
using Nanowatts = Int128;
using Picojoules = Int128;

inline constexpr double joules_per_kwh = 3.6e6;

// A power in nanowatts, moved half a nanowatt away from zero, so that to cut off its fraction is to round it.
[[nodiscard]] inline double uncut_nanowatts(double power_w) {
  const double power_nw = power_w * 1e9;
  return power_nw + std::copysign(0.5, power_nw);
}

// For one host or device, whose power is at most a few gigawatts.
[[nodiscard]] inline std::int64_t to_nanowatts(double power_w) {
  return static_cast<std::int64_t>(uncut_nanowatts(power_w));
}

[[nodiscard]] inline double to_double(Int128 value) {
  // The 128-bit conversion is a library call, and most values need only 64 bits.
  const auto narrow = static_cast<std::int64_t>(value);
  return narrow == value ? static_cast<double>(narrow) : static_cast<double>(value);
}

[[nodiscard]] inline double in_watts(Nanowatts power) { return to_double(power) / 1e9; }
[[nodiscard]] inline double in_joules(Picojoules energy) { return to_double(energy) / 1e12; }

// Halves go up.
[[nodiscard]] inline std::int64_t round_half_up(double value) {
  constexpr double limit = 9e18;
  const double raised = value + 0.5;
  if (raised >= 0 && raised < limit) return static_cast<std::int64_t>(raised);
  return static_cast<std::int64_t>(std::fmax(-limit, std::fmin(std::floor(raised), limit)));
}

// No core is slower than this, and none is faster than as many GHz, so a smaller bare number was meant as GHz.
inline constexpr double least_bare_core_speed_mhz = 10;

}  // namespace rackcast

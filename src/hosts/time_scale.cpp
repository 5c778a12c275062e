#include "hosts/time_scale.hpp"

#include <algorithm>
#include <cmath>

namespace rackcast {

TimeScale TimeScale::continued_at(double own_ms, double next_speedup) const {
  return {next_speedup, in_trace(own_ms), before_origin + millis_or_never(std::floor(own_ms + 1e-6))};
}

Millis TimeScale::length_of(const Profile& profile) const {
  if (is_that_of_trace() || profile.fragments().empty()) return profile.length();
  return std::max(at_speedup(in_ms(profile.length()) - origin_ms, speedup), one_ms);
}

OwnedProfile TimeScale::applied_to(const Profile& profile) const {
  OwnedProfile own;
  own.fragments.reserve(profile.fragments().size());
  Millis last_end{0};
  for (std::size_t index = 0; index < profile.fragments().size(); ++index) {
    const bool is_last = index + 1 == profile.fragments().size();
    const Millis end =
        is_last ? length_of(profile) : at_speedup(in_ms(profile.fragments()[index].end) - origin_ms, speedup);
    if (end <= last_end) continue;
    own.add(end, profile.demand(index), profile.uses_gpu());
    last_end = end;
  }
  return own;
}

}  // namespace rackcast

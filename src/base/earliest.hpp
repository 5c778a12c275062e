#pragma once

#include "base/time.hpp"

namespace rackcast {

// For hot loops. std::min chooses between the addresses of times, so each step waits for a load from memory.
[[nodiscard]] constexpr Millis earliest(Millis one, Millis other) {
  const Millis::rep first = one.count();
  const Millis::rep second = other.count();
  return Millis{second < first ? second : first};
}

template <class... More>
[[nodiscard]] constexpr Millis earliest(Millis one, Millis other, Millis third, More... more) {
  return earliest(earliest(one, other), third, more...);
}

}  // namespace rackcast

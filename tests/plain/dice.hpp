#pragma once

#include <cstdint>
#include <initializer_list>

#include "base/random.hpp"

namespace rackcast::testing::plain {

// Draws must be made in separate statements or within braces, whose order the language fixes.
class Dice {
 protected:
  explicit Dice(std::uint64_t seed) : random_(SplitMix64(seed)()) {}

  int between(int low, int high) {
    return low + static_cast<int>(random_() % static_cast<std::uint64_t>(high - low + 1));
  }
  bool chance(int percent) { return between(0, 99) < percent; }

  template <class Item>
  Item pick(std::initializer_list<Item> items) {
    return items.begin()[random_() % items.size()];
  }

  SplitMix64 random_;
};

}  // namespace rackcast::testing::plain

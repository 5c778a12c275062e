#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <numeric>
#include <vector>

namespace rackcast {

// A stable sort for long lists. `key_of` gives each item a whole number from 0 to `largest_key`.
template <class Item, class KeyOf>
void radix_sort(std::vector<Item>& items, std::uint64_t largest_key, const KeyOf& key_of) {
  constexpr int digit_bits = 12;
  constexpr std::size_t digits = std::size_t{1} << digit_bits;
  if (items.size() < digits / 8) {
    std::ranges::stable_sort(items, {}, key_of);
    return;
  }
  std::vector<Item> sorted(items.size());
  for (int shift = 0; shift < std::bit_width(largest_key); shift += digit_bits) {
    const auto digit_of = [&](const Item& item) {
      return (static_cast<std::uint64_t>(key_of(item)) >> shift) % digits;
    };
    std::vector<std::size_t> places(digits + 1);
    for (const Item& item : items) ++places[digit_of(item) + 1];
    std::partial_sum(places.begin(), places.end(), places.begin());
    for (const Item& item : items) sorted[places[digit_of(item)]++] = item;
    items.swap(sorted);
  }
}

}  // namespace rackcast

#include "base/radix_sort.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <cstdint>
#include <utility>
#include <vector>

#include "base/random.hpp"

namespace rackcast::testing {
namespace {

TEST(RadixSort, GivesWhatAStableSortWould) {
  using Item = std::pair<std::uint64_t, int>;
  SplitMix64 random(1);
  for (const std::uint64_t largest_key : {0ULL, 7ULL, 4095ULL, 4096ULL, 1ULL << 50U}) {
    for (const int count : {0, 100, 5000}) {
      std::vector<Item> items;
      items.reserve(static_cast<std::size_t>(count));
      for (int item = 0; item < count; ++item) items.emplace_back(random() % (largest_key + 1), count - item);
      std::vector<Item> plain = items;
      std::ranges::stable_sort(plain, {}, &Item::first);
      radix_sort(items, largest_key, [](const Item& item) { return item.first; });
      ASSERT_EQ(items, plain);
    }
  }
}

}  // namespace
}  // namespace rackcast::testing

#include "schedule/position_set.hpp"

#include <gtest/gtest.h>

#include <set>

#include "base/random.hpp"

namespace rackcast::testing {
namespace {

TEST(PositionSet, AgreesWithASortedSetWhetherDenseOrSparse) {
  SplitMix64 random(2);
  for (const QueuePosition range : {70U, 5000U, 20'000'000U}) {
    PositionSet positions;
    std::set<QueuePosition> plain;
    for (int step = 0; step < 4000; ++step) {
      const QueuePosition position = random() % range;
      const auto next = plain.upper_bound(position);
      ASSERT_EQ(positions.contains(position), plain.contains(position));
      ASSERT_EQ(positions.after(position), next == plain.end() ? no_position : *next);
      if (step < 2000 && random() % 3 != 0) {
        positions.insert(position);
        plain.insert(position);
      } else if (!plain.empty()) {
        const QueuePosition gone = next == plain.end() ? *plain.begin() : *next;
        positions.erase(gone);
        plain.erase(gone);
      }
      ASSERT_EQ(positions.first(), plain.empty() ? no_position : *plain.begin());
    }
    EXPECT_TRUE(positions.empty());
  }
}

}  // namespace
}  // namespace rackcast::testing

#include "schedule/position_set.hpp"

#include <gtest/gtest.h>

#include <set>

#include "base/random.hpp"

namespace rackcast::testing {
namespace {

TEST(PositionSet, AgreesWithASortedSetWhetherDenseOrSparse) {
  SplitMix64 random(2);
  for (const QueuePosition range : {70U, 5000U, 20'000'000U}) {
    PositionSet tickets;
    std::set<QueuePosition> plain;
    for (int step = 0; step < 4000; ++step) {
      const QueuePosition ticket = random() % range;
      const auto next = plain.upper_bound(ticket);
      ASSERT_EQ(tickets.contains(ticket), plain.contains(ticket));
      ASSERT_EQ(tickets.after(ticket), next == plain.end() ? no_ticket : *next);
      if (step < 2000 && random() % 3 != 0) {
        tickets.insert(ticket);
        plain.insert(ticket);
      } else if (!plain.empty()) {
        const QueuePosition gone = next == plain.end() ? *plain.begin() : *next;
        tickets.erase(gone);
        plain.erase(gone);
      }
      ASSERT_EQ(tickets.first(), plain.empty() ? no_ticket : *plain.begin());
    }
    EXPECT_TRUE(tickets.empty());
  }
}

}  // namespace
}  // namespace rackcast::testing

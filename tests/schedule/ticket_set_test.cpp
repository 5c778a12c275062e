#include "schedule/ticket_set.hpp"

#include <gtest/gtest.h>

#include <set>

#include "base/random.hpp"

namespace rackcast::testing {
namespace {

TEST(TicketSet, AgreesWithASortedSetWhetherDenseOrSparse) {
  SplitMix64 random(2);
  for (const Ticket range : {70U, 5000U, 20'000'000U}) {
    TicketSet tickets;
    std::set<Ticket> plain;
    for (int step = 0; step < 4000; ++step) {
      const Ticket ticket = random() % range;
      const auto next = plain.upper_bound(ticket);
      ASSERT_EQ(tickets.contains(ticket), plain.contains(ticket));
      ASSERT_EQ(tickets.after(ticket), next == plain.end() ? no_ticket : *next);
      if (step < 2000 && random() % 3 != 0) {
        tickets.insert(ticket);
        plain.insert(ticket);
      } else if (!plain.empty()) {
        const Ticket gone = next == plain.end() ? *plain.begin() : *next;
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

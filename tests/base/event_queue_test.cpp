#include "base/event_queue.hpp"

#include <gtest/gtest.h>

#include <set>

#include "base/random.hpp"

namespace rackcast::testing {
namespace {

TEST(EventQueue, GivesWhatASortedSetWould) {
  const auto holds = [](Millis /*time*/, std::size_t item) { return item % 5 != 0; };
  EventQueue<std::size_t> agenda;
  std::multiset<std::pair<Millis, std::size_t>> plain;
  SplitMix64 random(1);
  for (Millis now{0}; now < Millis{3000}; ++now) {
    for (std::uint64_t added = random() % (now < Millis{2000} ? 4 : 1); added > 0; --added) {
      const Millis time = now + Millis{random() % 300};
      const std::size_t item = random() % 20;
      agenda.add(time, item);
      if (holds(time, item)) {
        plain.emplace(time, item);
      } else {
        agenda.note_void(holds);
      }
    }
    ASSERT_EQ(agenda.next(holds), plain.empty() ? never : plain.begin()->first);
    for (; !plain.empty() && plain.begin()->first <= now; plain.erase(plain.begin())) {
      ASSERT_EQ(agenda.take_due(now, holds), plain.begin()->second);
    }
    ASSERT_EQ(agenda.take_due(now, holds), std::nullopt);
  }
}

}  // namespace
}  // namespace rackcast::testing

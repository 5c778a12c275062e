#include "base/time_left.hpp"

#include <gtest/gtest.h>

#include <optional>

namespace rackcast::testing {
namespace {

// By the time since the start, the first report would mean 68 minutes.
TEST(TimeLeft, LeavesOutTheTimeBeforeTheWorkBegan) {
  TimeLeft left;
  left.note(0, 10);
  left.note(0.0025, 10.045);
  EXPECT_EQ(left.seconds(), std::nullopt);
  left.note(0.25, 14.5);
  EXPECT_EQ(left.seconds(), 13.5);
  left.note(1, 28);
  EXPECT_EQ(left.seconds(), 0);
}

TEST(TimeLeft, GoesByThePaceSinceTheFirstReport) {
  TimeLeft left;
  EXPECT_EQ(left.seconds(), std::nullopt);
  left.note(0.5, 100);
  EXPECT_EQ(left.seconds(), std::nullopt);
  left.note(0.75, 101);
  EXPECT_EQ(left.seconds(), 1);
}

TEST(TimeLeft, IsKnownForSlowWorkAfterAFewSecondsButNotWithoutAnyProgress) {
  TimeLeft left;
  left.note(0, 0);
  left.note(0, 3);
  EXPECT_EQ(left.seconds(), std::nullopt);
  left.note(1.0 / 1024, 4);
  EXPECT_EQ(left.seconds(), 4092);
}

TEST(TimeLeft, StartsAgainWithNewWork) {
  TimeLeft left;
  left.note(0, 0);
  left.note(1, 50);
  left.note(0, 60);
  left.note(0.5, 62);
  EXPECT_EQ(left.seconds(), 2);
}

}  // namespace
}  // namespace rackcast::testing

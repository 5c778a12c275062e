#include "hosts/sharing.hpp"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <vector>

namespace rackcast::testing {
namespace {

using ::testing::ElementsAre;

// Two devices of 1,500 MHz each.
DevicePool pool_under(Distribution distribution) {
  return {.devices = 2, .cores_per_device = 3, .core_speed_mhz = 500, .distribution = distribution};
}

std::vector<double> supplies_of(const DevicePool& pool, const std::vector<double>& demands_mhz, Millis now = {}) {
  std::vector<double> supplies_mhz(demands_mhz.size());
  divide(pool, demands_mhz, load_of(pool, demands_mhz), now, supplies_mhz);
  return supplies_mhz;
}

TEST(Sharing, MeetsDemandsThatFit) {
  const DevicePool pool = pool_under(Distribution::max_min_fairness);
  const PoolLoad load = load_of(pool, std::vector<double>{400, 2000});
  EXPECT_EQ(load.busy_mhz, 2400);
  EXPECT_FALSE(load.is_short);
  EXPECT_THAT(supplies_of(pool, {400, 2000}), ElementsAre(400, 2000));
}

TEST(Sharing, GivesWhatSmallTasksLeaveToTheLargeOnes) {
  // A quarter is 750. The first task leaves 450 of it, which lifts the level to 900, and the second leaves 100 more.
  EXPECT_THAT(supplies_of(pool_under(Distribution::max_min_fairness), {300, 800, 2000, 5000}),
              ElementsAre(300, 800, 950, 950));
}

TEST(Sharing, LeavesAnUnusedEqualShareIdle) {
  EXPECT_THAT(supplies_of(pool_under(Distribution::equal_share), {300, 2000, 5000}), ElementsAre(300, 1000, 1000));
}

TEST(Sharing, CapsEachTaskAtItsFixedShare) {
  DevicePool pool = pool_under(Distribution::fixed_share);
  pool.share_ratio = 0.25;
  EXPECT_THAT(supplies_of(pool, {300, 2000}), ElementsAre(300, 750));
}

TEST(Sharing, ServesInStartOrderUnderFirstFit) {
  const DevicePool pool = pool_under(Distribution::first_fit);
  EXPECT_THAT(supplies_of(pool, {2000, 2000, 2000}), ElementsAre(2000, 1000, 0));
  EXPECT_EQ(part_on_device(pool, 2000, 0), 1500);
  EXPECT_EQ(part_on_device(pool, 2000, 1), 500);
}

TEST(Sharing, ServesAnotherTaskFirstInEachTimeSliceOfBestEffort) {
  const DevicePool pool = pool_under(Distribution::best_effort);
  const std::vector<double> demands_mhz{2000, 2000, 2000};
  EXPECT_THAT(supplies_of(pool, demands_mhz, Millis{1500}), ElementsAre(0, 2000, 1000));
  EXPECT_THAT(supplies_of(pool, demands_mhz, Millis{2000}), ElementsAre(1000, 0, 2000));
  EXPECT_EQ(next_slice(pool, load_of(pool, demands_mhz), 3, Millis{1500}), Millis{2000});
  EXPECT_EQ(next_slice(pool, load_of(pool, std::vector<double>{1, 1}), 2, Millis{1500}), never);
}

TEST(Sharing, TakesTheOverheadFromWhatIsBusy) {
  DevicePool pool = pool_under(Distribution::max_min_fairness);
  pool.overhead = Overhead::constant;
  pool.overhead_share = 0.25;
  // Of 2,000 busy MHz, 1,500 reach the tasks.
  EXPECT_THAT(supplies_of(pool, {400, 1600}), ElementsAre(400, 1100));
}

}  // namespace
}  // namespace rackcast::testing

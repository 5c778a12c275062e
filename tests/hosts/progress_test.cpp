#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <array>
#include <utility>
#include <vector>

#include "base/random.hpp"
#include "hosts/checkpoints.hpp"
#include "hosts/playback.hpp"
#include "hosts/runner.hpp"

namespace rackcast::testing {
namespace {

// 1,000 MHz for 6 s, and then 400 MHz for 9 s.
constexpr std::array<Fragment, 2> two_fragments{{{Millis{6000}, 1000}, {Millis{15'000}, 400}}};
constexpr Profile two_step_profile(two_fragments);
constexpr CheckpointModel every_ten_seconds{.interval = Millis{10'000}, .duration = Millis{2000}};

TEST(FragmentAt, GivesWhatAWalkFromTheStartWould) {
  SplitMix64 random(1);
  for (int round = 0; round < 200; ++round) {
    // Now and then one fragment is far longer than the others, so that the first guess is far off in either direction.
    std::vector<Fragment> fragments;
    Millis end{0};
    for (std::uint64_t left = 1 + (random() % 100); left > 0; --left) {
      end += Millis{1 + (random() % (random() % 30 == 0 ? 500 : 3))};
      fragments.push_back({end, 0});
    }
    std::size_t plain = 0;
    for (Millis position{0}; position < end; ++position) {
      if (fragments[plain].end == position) ++plain;
      ASSERT_EQ(fragment_at(Profile(fragments), position), plain);
    }
  }
}

TEST(CheckpointTimes, AddToTheRunTimeUnlessDueAtTheEnd) {
  EXPECT_EQ(steady_run_time(every_ten_seconds, Millis{30'000}), Millis{34'000});
  EXPECT_EQ(steady_run_time(every_ten_seconds, Millis{30'001}), Millis{36'001});
  EXPECT_EQ(steady_run_time(std::nullopt, Millis{30'000}), Millis{30'000});
}

TEST(CheckpointTimes, FollowGapsThatGrow) {
  CheckpointModel doubling = every_ten_seconds;
  doubling.interval_scaling = 2;
  // They come after 10, 30 and 70 s of work.
  EXPECT_EQ(steady_run_time(doubling, Millis{100'000}), Millis{106'000});
}

TEST(CheckpointTimes, SaveWorkOnlyOnceWritten) {
  // The second checkpoint is written from 22 s to 24 s.
  const SteadyProgress writing = steady_progress(every_ten_seconds, Millis{23'000});
  EXPECT_TRUE(writing.is_checkpointing);
  EXPECT_EQ(writing.work, Millis{20'000});
  EXPECT_EQ(writing.saved_work, Millis{10'000});
  EXPECT_EQ(steady_progress(every_ten_seconds, Millis{24'000}).saved_work, Millis{20'000});
}

TEST(Playback, PutsACheckpointAtPeakDemandInsideAFragment) {
  const Millis started{100'000};
  Playback playback({two_step_profile, Millis{0}, started, &every_ten_seconds, peak_demand(two_step_profile)}, started);
  std::vector<std::pair<std::int64_t, double>> changes;
  while (playback.next_change() < Millis{117'000}) {
    const Millis now = playback.next_change();
    playback.advance(now);
    changes.emplace_back(now.count(), playback.demand().cpu_mhz);
  }
  EXPECT_EQ(changes, (decltype(changes){{106'000, 400}, {110'000, 1000}, {112'000, 400}}));
  EXPECT_EQ(playback.next_change(), Millis{117'000});
}

TEST(Runner, StretchesAFragmentAndRecordsIt) {
  Runner runner(two_step_profile, {}, std::nullopt, {}, Millis{0});
  runner.set_speed(1, Millis{0});
  runner.set_speed(0.5, Millis{2000});  // The 4 s that are left take 8 s.
  ASSERT_EQ(runner.next_change(), Millis{10'000});
  EXPECT_EQ(runner.earliest_finish(Millis{2000}), Millis{15'000});
  runner.advance(Millis{10'000});
  runner.set_speed(1, Millis{10'000});
  ASSERT_EQ(runner.next_change(), Millis{19'000});
  runner.advance(Millis{19'000});
  ASSERT_TRUE(runner.is_finished());
  const Runner::Result result = std::move(runner).stop(Millis{19'000});
  EXPECT_THAT(result.recording.fragments, ::testing::ElementsAre(::testing::FieldsAre(Millis{10'000}, 1000),
                                                                 ::testing::FieldsAre(Millis{19'000}, 400)));
}

TEST(Runner, CountsTheUnsavedWorkWhenStopped) {
  Runner runner(two_step_profile, {}, std::nullopt, {}, Millis{0});
  runner.set_speed(0.25, Millis{0});
  const Runner::Result result = std::move(runner).stop(Millis{8000});
  EXPECT_EQ(result.unsaved_ms, 2000);
  EXPECT_EQ(result.reached.left_ms, 4000);
}

}  // namespace
}  // namespace rackcast::testing

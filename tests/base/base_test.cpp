#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <array>
#include <atomic>

#include "base/random.hpp"
#include "base/reporter.hpp"
#include "base/text.hpp"
#include "base/thread_pool.hpp"
#include "base/time.hpp"
#include "base/units.hpp"
#include "support/scratch.hpp"

namespace rackcast::testing {
namespace {

TEST(Text, SuggestsOnlyCloseSpellings) {
  constexpr auto choices = std::to_array<std::string_view>({"count", "coreCount", "name"});
  EXPECT_EQ(nearest_spelling("cuont", choices), "count");
  EXPECT_EQ(nearest_spelling("CORECOUNT", choices), "coreCount");
  EXPECT_EQ(nearest_spelling("battery", choices), std::nullopt);
}

TEST(Text, QuotesOnOneLine) {
  EXPECT_EQ(in_quotes("a\nb"), "\"a\\x0ab\"");
  EXPECT_EQ(in_quotes(std::string(79, 'x') + "é"), "\"" + std::string(79, 'x') + "...\"");
  EXPECT_EQ(count_of(1234567, "task"), "1,234,567 tasks");
  EXPECT_EQ(with_thousands(-123), "-123");
}

TEST(Time, RoundsBelowZeroToo) {
  EXPECT_EQ(round_down(Millis{-1}, one_second), Millis{-1000});
  EXPECT_EQ(round_up(Millis{1001}, one_second), Millis{2000});
  EXPECT_EQ(round_up(Millis{1000}, one_second), Millis{1000});
  EXPECT_EQ(later_by(never, never), never);
  EXPECT_EQ(round_half_up(2.5), 3);
  EXPECT_EQ(round_half_up(-2.5), -2);
}

TEST(Random, SplitMixGivesItsPublishedSequence) {
  SplitMix64 draw(0);
  EXPECT_EQ(draw(), 0xE220A8397B1DCDAFU);
  EXPECT_EQ(draw(), 0x6E789E6AA1B965F4U);
  EXPECT_EQ(draw(), 0x06C45D188009454FU);
}

TEST(Problems, ListsEachOnce) {
  Problems problems;
  for (const int line : {1, 2, 1}) {
    problems.attempt([&] { throw InputError(Place{"a.json", static_cast<std::size_t>(line), 3}, "wrong"); });
  }
  EXPECT_EQ(refusal_of([&] { problems.throw_if_any(); }), "a.json:1:3: wrong\na.json:2:3: wrong");
}

TEST(Problems, KeepsPlacesThroughNestedLists) {
  const Place place{.file = "tasks.parquet", .row = 3};
  Problems inner;
  inner.add(place, "wrong");
  Problems outer;
  outer.attempt([&] { inner.throw_if_any(); });
  try {
    outer.throw_if_any();
    FAIL() << "nothing was refused";
  } catch (const InputError& error) {
    EXPECT_THAT(error.diagnostics(), ::testing::ElementsAre(Diagnostic{Severity::error, place, "wrong"}));
    EXPECT_STREQ(error.within({"a.json"}, "run 1: ").followed_by("!").what(),
                 "a.json: run 1: tasks.parquet: row 3: wrong!");
  }
}

TEST(Problems, ListsTheFirstHundred) {
  Problems problems;
  for (int number = 1; number <= 150; ++number) problems.add(std::to_string(number));
  EXPECT_THAT(refusal_of([&] { problems.throw_if_any(); }), ::testing::EndsWith("99\n100\nThere are more problems."));
}

TEST(Warnings, PassesEachOnOnce) {
  int heard = 0;
  Warnings warnings([&](const Diagnostic&) { ++heard; });
  for (const char* message : {"b", "a", "b"}) warnings.add(message);
  EXPECT_EQ(heard, 2);
  EXPECT_THAT(warnings.all(), ::testing::ElementsAre("b", "a"));
}

TEST(ThreadPool, RunsNestedWorkOnce) {
  ThreadPool pool(4);
  std::array<std::atomic<int>, 400> calls{};
  pool.for_each(
      20, [&](std::size_t outer) { pool.for_each(20, [&](std::size_t inner) { ++calls[(outer * 20) + inner]; }); });
  for (const auto& count : calls) EXPECT_EQ(count, 1);
}

TEST(ThreadPool, ThrowsTheFailureOfTheLowestIndex) {
  ThreadPool pool(4);
  const auto work = [](std::size_t index) {
    if (index >= 7) throw InputError(std::to_string(index));
  };
  EXPECT_EQ(refusal_of([&] { pool.for_each(100, work); }), "7");
}

}  // namespace
}  // namespace rackcast::testing

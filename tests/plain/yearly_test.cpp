#include <gtest/gtest.h>

#include <algorithm>

#include "plain/product.hpp"
#include "plain/random_draft.hpp"
#include "plain/simulator.hpp"

namespace rackcast::testing::plain {
namespace {

// Few random scenarios have a window of a day. This one gets it from a first task without work, a day before the
// others, so that the window ends while tasks run, wait and fail.
Scenario priced_scenario_of(Draft draft) {
  DraftTask first{.task = draft.tasks.back().task};
  first.task.id = 1000;
  first.task.submission = -one_day - Millis{4321};
  first.task.deadline = never;
  draft.tasks.push_back(first);
  Scenario scenario = draft.build();
  scenario.exports.interval = 6 * one_hour;
  Topology topology = *scenario.topology;
  topology.assets = {{.count = 3, .purchase_price = 700, .lifetime_years = 3.5, .yearly_cost = 11}, {.yearly_cost = 5}};
  scenario.topology = std::make_shared<const Topology>(std::move(topology));
  return scenario;
}

TEST(YearlyFigures, AgreeWithThePlainSimulator) {
#ifdef RACKCAST_SANITIZED
  constexpr std::uint64_t seeds = 100;
#else
  constexpr std::uint64_t seeds = 1000;
#endif
  int with_cost = 0;
  for (std::uint64_t seed = 0; seed < seeds && !HasFailure(); ++seed) {
    const Draft draft = random_draft(seed, Breadth::narrow);
    // A day of outages that come every few seconds would take the plain simulator too long.
    if (draft.settings.exports.interval < 600 * one_second) continue;
    const Scenario scenario = priced_scenario_of(draft);
    const std::optional<Outcome> expected = simulate_plainly(scenario);
    if (!expected) continue;
    with_cost += std::holds_alternative<Range>(value_in(expected->summary, "cost_per_core_hour")) ? 1 : 0;
    EXPECT_EQ(first_difference(*expected, product_outcome(scenario)), std::nullopt) << seed << '\n' << draft.describe();
  }
  EXPECT_GT(with_cost, seeds / 50);
}

}  // namespace
}  // namespace rackcast::testing::plain

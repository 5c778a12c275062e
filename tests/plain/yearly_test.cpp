#include <gtest/gtest.h>

#include <algorithm>

#include "plain/history.hpp"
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

// The draft's own tasks become the stragglers of a job log. That begins while they run, and has 100 tasks without work.
Draft with_log_after(Draft draft) {
  Millis last{0};
  for (DraftTask& drafted : draft.tasks) {
    drafted.task.recorded_wait.reset();
    last = std::max(last, drafted.task.submission);
  }
  DraftTask logged{.task = draft.tasks.back().task};
  logged.task.deadline = never;
  for (int index = -1; index < 100; ++index) {
    logged.task.id = 2001 + index;
    logged.task.submission = last + (index < 0 ? -2 * one_day : index * quarter_hour);
    logged.task.recorded_wait = index < 0 ? 2 * one_day : Millis{0};
    draft.tasks.insert(draft.tasks.begin(), logged);
  }
  return draft;
}

TEST(YearlyFigures, AgreeWithThePlainSimulatorAfterStragglers) {
  int with_stragglers = 0;
  for (std::uint64_t seed = 0; with_stragglers < 10 && seed < 1000 && !HasFailure(); ++seed) {
    const Draft draft = random_draft(seed, Breadth::narrow);
    if (draft.settings.exports.interval < 600 * one_second) continue;
    const Scenario scenario = priced_scenario_of(with_log_after(draft));
    const std::optional<Outcome> expected = simulate_plainly(scenario);
    if (!expected) continue;
    with_stragglers += end_of_stragglers(*scenario.workload.tasks) > Millis{0} ? 1 : 0;
    EXPECT_EQ(first_difference(*expected, product_outcome(scenario)), std::nullopt) << seed << '\n' << draft.describe();
  }
  EXPECT_EQ(with_stragglers, 10);
}

}  // namespace
}  // namespace rackcast::testing::plain

#include "grid/grid.hpp"

#include <gtest/gtest.h>

#include <cmath>
#include <memory>
#include <ranges>
#include <utility>
#include <vector>

#include "grid/coverage.hpp"

namespace rackcast {
namespace {

constexpr Millis grid_minute{60'000};

// Hosts that draw 1 kW at all times.
class OneKilowatt : public ::testing::Test {
 protected:
  static constexpr Nanowatts kilowatt = 1'000'000'000'000;

  static SharedSeries by_hour(const std::vector<double>& values) {
    Series series{.values = values};
    for (std::int64_t row = 0; row < std::ssize(values); ++row) series.times.emplace_back(row * one_hour);
    return std::make_shared<const Series>(series);
  }

  static double kwh(Picojoules energy) { return in_joules(energy) / 3.6e6; }

  // The example at the top of grid/battery.cpp.
  void add_battery() {
    site.carbon = by_hour({100, 300, 300, 300});
    site.battery = {.capacity_j = 1.5 * 3.6e6, .charging_w = 2000, .policy = {.threshold = 200}};
  }

  [[nodiscard]] SiteSupply supply_until(Millis end) const { return {site, hosts, Millis{0}, end}; }

  SitePower hosts = steady_power(kilowatt, one_day);
  Site site{.hosts = {0, 1}};
};

TEST_F(OneKilowatt, CarbonAndCostFollowTheirTracesAndThePue) {
  site = {.pue = 1.5, .carbon = by_hour({300, 100}), .price = by_hour({0.2, -0.1}), .flat_price_per_kwh = 0.05};
  const SiteSupply supply = supply_until(3 * one_hour);
  EXPECT_DOUBLE_EQ(kwh(supply.energy_until(3 * one_hour)), 4.5);
  // The last row holds on after the trace: 1.5 * (300 + 100 + 100), and 1.5 * (0.25 - 0.05 - 0.05).
  EXPECT_DOUBLE_EQ(supply.carbon_g(Millis{0}, 3 * one_hour), 750);
  EXPECT_NEAR(supply.cost(Millis{0}, 3 * one_hour), 0.225, 1e-12);
  EXPECT_EQ(supply.intensity_before(one_hour), 300);
}

TEST_F(OneKilowatt, AFlatPriceNeedsNoTrace) {
  site.flat_price_per_kwh = 0.25;
  EXPECT_DOUBLE_EQ(supply_until(3 * one_hour).cost(one_hour, 3 * one_hour), 0.5);
  const Topology topology{.sites = {site}};
  EXPECT_TRUE(knows_total(topology, Signal::price, Millis{0}, 3 * one_hour));
  EXPECT_FALSE(knows_total(topology, Signal::carbon, Millis{0}, 3 * one_hour));
}

TEST_F(OneKilowatt, ABatteryChargesWhileCarbonIsLowAndThenCarriesTheLoad) {
  add_battery();
  const SiteSupply supply = supply_until(4 * one_hour);
  EXPECT_TRUE(supply.power_before(30 * grid_minute) == 3 * kilowatt);
  EXPECT_TRUE(supply.power_before(one_hour) == kilowatt);
  EXPECT_TRUE(supply.power_before(150 * grid_minute) == 0);
  EXPECT_TRUE(supply.power_before(165 * grid_minute) == kilowatt);
  EXPECT_DOUBLE_EQ(kwh(supply.battery_before(2 * one_hour).charge), 0.5);
  EXPECT_DOUBLE_EQ(kwh(supply.energy_until(4 * one_hour)), 4);
  // 2.5 kWh at 100 g in the first hour, and 1.5 kWh at 300 g from 2:30 on.
  EXPECT_DOUBLE_EQ(supply.carbon_g(Millis{0}, 4 * one_hour), 700);
}

TEST_F(OneKilowatt, ABatteryThatFollowsThePriceSeesItsFlatPart) {
  site.price = by_hour({0.125});
  site.flat_price_per_kwh = 0.25;
  site.battery = {
      .capacity_j = 3.6e6, .initial_charge_j = 3.6e6, .policy = {.signal = Signal::price, .threshold = 0.3}};
  EXPECT_DOUBLE_EQ(kwh(supply_until(3 * one_hour).energy_until(3 * one_hour)), 2);
}

TEST_F(OneKilowatt, ChargingCountsTowardsThePeakAndTheLimit) {
  add_battery();
  site.max_power_w = 2500;
  const std::vector supplies{supply_until(4 * one_hour)};
  EXPECT_DOUBLE_EQ(supplies[0].overdrawn_power_w().value_or(0), 3000);
  // A peak of 3 kW at 12 a kW, for a sixth of the period of one day.
  const MeteredPeaks peaks = meter_peaks(supplies, DemandCharge{.per_kw = 12, .days = 1}, Millis{0}, 4 * one_hour);
  EXPECT_DOUBLE_EQ(peaks.peak_kw.value_or(0), 3);
  EXPECT_DOUBLE_EQ(peaks.demand_cost.value_or(0), 6);
}

TEST_F(OneKilowatt, AChargeAboveTheCapacityBreaksAnInvariant) {
  add_battery();
  site.battery->initial_charge_j = 2 * site.battery->capacity_j;
  EXPECT_THROW((void)supply_until(one_hour), std::logic_error);
}

// The example of docs/reference/generation.md.
TEST_F(OneKilowatt, ABatteryStoresTheSurplusOfAPlant) {
  site.plants = {{.trace = by_hour({0, 0.75, 0.625, 0}), .peak_w = 4000}};
  site.battery = {.capacity_j = 1.5 * 3.6e6,
                  .initial_charge_j = 0.45 * 3.6e6,
                  .charging_w = 1200,
                  .policy = {.rule = BatteryRule::self_consumption},
                  .discharging_w = 900,
                  .efficiency = 0.75};
  const SiteSupply supply = supply_until(4 * one_hour);
  const std::vector<std::vector<double>> grid_exported_charge{
      {0.55, 0, 0}, {0.55, 0.8, 0.9}, {0.55, 1.5, 1.5}, {0.65, 1.5, 0.6}};
  for (Millis time = one_hour; const std::vector<double>& expected : grid_exported_charge) {
    EXPECT_NEAR(kwh(supply.energy_until(time)), expected[0], 1e-12);
    EXPECT_NEAR(kwh(supply.exported_until(time)), expected[1], 1e-12);
    EXPECT_NEAR(kwh(supply.battery_before(time).charge), expected[2], 1e-12);
    time += one_hour;
  }
  EXPECT_EQ(supply.battery_before(30 * grid_minute).state, BatteryState::discharging);
  EXPECT_EQ(supply.battery_before((30 * grid_minute) + one_ms).state, BatteryState::idle);
}

// 1.2 is no double, so the load is a trifle below what the plant gives.
TEST_F(OneKilowatt, ARoundedLoadLeavesABatteryIdle) {
  site.pue = 1.2;
  site.plants = {{.trace = by_hour({1}), .peak_w = 1200}};
  site.battery = {.capacity_j = 3.6e6, .charging_w = 100, .policy = {.rule = BatteryRule::self_consumption}};
  const SiteSupply supply = supply_until(one_hour);
  EXPECT_EQ(supply.battery_before(one_hour).state, BatteryState::idle);
  EXPECT_TRUE(supply.energy_until(one_hour) == 0);
}

// A load that swings around 1 kW, with a step each second.
SitePower swinging_power(Millis end, std::size_t spans, std::size_t most_kept) {
  const auto power_at = [](Millis time) {
    const std::int64_t second = time / one_second;
    return site_nanowatts(1000 + (700 * std::sin(static_cast<double>(second) / 90)) + static_cast<double>(second % 7));
  };
  const auto steps_between = [=](Millis from, Millis to) {
    std::vector<PowerStep> steps;
    for (; from < to; from = round_down(from, one_second) + one_second) steps.push_back({from, power_at(from)});
    return steps;
  };
  SitePower hosts{.points = {{Millis{0}, power_at(Millis{0}), 0}}, .ceiling_w = 2000};
  for (Millis time = one_second; time < end; time += one_second) {
    const Nanowatts change = power_at(time) - hosts.points.back().power;
    hosts.points.push_back(
        {time + one_ms, power_at(time), hosts.points.back().energy_offset + (change * time.count())});
  }
  hosts.steps =
      std::make_shared<const SharedSteps>(SharedSteps::Source{steps_between, [=] { return spans; }, most_kept}, end);
  return hosts;
}

// Spans of under 16 steps have no block, so there every step is looked at.
TEST_F(OneKilowatt, NoResultDependsOnTheSpansAndBlocksOfTheSteps) {
  site = {.max_power_w = 1, .pue = 1.3, .budget = {.fixed_w = 1800}, .export_limit_w = 100};
  site.plants = {{.trace = by_hour({0.2, 1}), .peak_w = 1500}};
  site.battery = {.capacity_j = 40'000,
                  .charging_w = 300,
                  .policy = {.rule = BatteryRule::peak_shaving, .peak_w = 200},
                  .discharging_w = 500,
                  .efficiency = 0.9};
  const auto results_with = [&](std::size_t spans, std::size_t most_kept) {
    hosts = swinging_power(2 * one_hour, spans, most_kept);
    const SiteSupply supply = supply_until(2 * one_hour);
    std::vector<Int128> results{site_nanowatts(supply.overdrawn_power_w().value()), supply.budget()->highest_excess()};
    for (Millis time{0}; time <= 2 * one_hour; time += grid_minute) {
      results.insert(results.end(),
                     {supply.energy_until(time), supply.exported_until(time), supply.curtailed_until(time),
                      supply.battery_before(time).charge, supply.over_budget_until(time)});
    }
    EXPECT_TRUE(supply.curtailed_until(2 * one_hour) > 0 && supply.over_budget_until(2 * one_hour) > 0);
    return results;
  };
  const std::vector<Int128> step_by_step = results_with(601, 1'000'000);
  EXPECT_TRUE(results_with(1, 1'000'000) == step_by_step);
  EXPECT_TRUE(results_with(7, 2000) == step_by_step);
}

TEST(SharedSteps, ListsTheSameStepsWhetherItsSpansAreKeptOrNot) {
  for (const std::size_t most_kept : {0U, 30U, 1000U}) {
    const SitePower hosts = swinging_power(100 * one_second, 4, most_kept);
    Picojoules energy = 0;
    Millis to = 80 * one_second;
    for (const PowerStep& step : std::views::reverse(hosts.steps->between(Millis{10'500}, to))) {
      energy += step.power * (std::exchange(to, step.time) - step.time).count();
    }
    EXPECT_TRUE(energy == hosts.energy_until(80 * one_second) - hosts.energy_until(Millis{10'500})) << most_kept;
  }
}

TEST(TraceCoverage, CountsTheTimeOutsideATraceAndInItsGaps) {
  const Series series{.times = {Millis{0}, one_hour, 2 * one_hour, 50 * one_hour, 51 * one_hour},
                      .values = {1, 1, 1, 1, 1}};
  const TraceCoverage coverage = coverage_of(series, Millis{0}, 60 * one_hour);
  EXPECT_EQ(coverage.in_gaps, 47 * one_hour);
  EXPECT_EQ(coverage.outside, 8 * one_hour);
  EXPECT_FALSE(coverage.is_enough());
}

}  // namespace
}  // namespace rackcast

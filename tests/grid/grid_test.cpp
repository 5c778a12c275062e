#include "grid/grid.hpp"

#include <gtest/gtest.h>

#include <memory>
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

  SitePower hosts{.points = {{Millis{0}, kilowatt, 0}}, .ceiling_w = 1000, .steps = [](Millis from, Millis /*to*/) {
                    return std::vector<PowerStep>{{from, kilowatt}};
                  }};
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
  EXPECT_DOUBLE_EQ(kwh(supply.battery()->read(2 * one_hour).charge), 0.5);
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
  const MeteredPeaks peaks = meter_peaks(supplies, DemandCharge{.per_kw = 12, .days = 1}, 4 * one_hour);
  EXPECT_DOUBLE_EQ(peaks.peak_kw.value_or(0), 3);
  EXPECT_DOUBLE_EQ(peaks.demand_cost.value_or(0), 6);
}

TEST_F(OneKilowatt, AChargeAboveTheCapacityBreaksAnInvariant) {
  add_battery();
  site.battery->initial_charge_j = 2 * site.battery->capacity_j;
  EXPECT_THROW((void)supply_until(one_hour), std::logic_error);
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

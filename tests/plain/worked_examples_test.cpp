#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "plain/draft.hpp"
#include "plain/product.hpp"
#include "plain/simulator.hpp"

// The examples of the manual and a few edge cases, whose figures are worked out on paper. Both simulators must give
// them.
namespace rackcast::testing::plain {
namespace {

using ::testing::DoubleNear;
using ::testing::ElementsAre;
using ::testing::Pointwise;

constexpr Millis sec(std::int64_t count) { return count * one_second; }

// Hosts of cores of 1000 MHz that draw 100 to 200 W, under the default policy.
Draft on_hosts_of(std::uint32_t count, std::int64_t cores) {
  const DraftHosts hosts{count, {.cpu = {1, cores, 1000}, .memory_mib = 1000}, {.cpu = {.idle_w = 100, .max_w = 200}}};
  Draft draft{.sites = {{.clusters = {{.hosts = {hosts}}}}}};
  draft.settings.policy = FilterPolicy{{{FilterKind::vcpu}, {FilterKind::ram}}, {{WeigherKind::ram}}};
  return draft;
}

Task& add_task(Draft& draft, Millis submission, Millis length, double cpu_mhz = 1000) {
  const Task task{.submission = submission,
                  .cpu_count = 1,
                  .id = static_cast<std::int32_t>(draft.tasks.size()),
                  .duration = length};
  return draft.tasks.emplace_back(task, std::vector<Step>{{length, cpu_mhz}}).task;
}

SharedSeries hourly(std::vector<double> values) {
  Series series{.file = "trace.parquet", .values = std::move(values)};
  for (std::int64_t row = 0; row < std::ssize(series.values); ++row) series.times.push_back(row * one_hour);
  return std::make_shared<Series>(series);
}

std::vector<double> column_of(const Outcome& outcome, Table table, std::string_view column) {
  std::vector<double> values;
  for (const Row& row : outcome.rows(table)) values.push_back(number_in(row, column));
  return values;
}

void expect_near(const std::vector<double>& values, const std::vector<double>& expected, double margin = 1e-6) {
  EXPECT_THAT(values, Pointwise(DoubleNear(margin), expected));
}

std::vector<double> figures_in(const Row& row, std::initializer_list<std::string_view> columns) {
  std::vector<double> values;
  for (const std::string_view column : columns) values.push_back(number_in(row, column));
  return values;
}

class WorkedExample : public ::testing::TestWithParam<std::string> {
 protected:
  static Outcome outcome_of(const Draft& draft) {
    return GetParam() == "plain" ? simulate_plainly(draft.build()).value() : product_outcome(draft.build());
  }
};

INSTANTIATE_TEST_SUITE_P(Both, WorkedExample, ::testing::Values("plain", "product"),
                         [](const auto& simulator) { return simulator.param; });

TEST_P(WorkedExample, ATaskStartsOnAWholeSecondAndASampleComesFirst) {
  Draft draft = on_hosts_of(1, 4);
  draft.settings.exports.interval = sec(10);
  add_task(draft, Millis{0}, sec(10));
  add_task(draft, Millis{1001}, sec(13), 2000);
  const Outcome outcome = outcome_of(draft);
  EXPECT_THAT(column_of(outcome, Table::host, "timestamp"), ElementsAre(10'000, 15'000));
  EXPECT_THAT(column_of(outcome, Table::host, "tasks_running"), ElementsAre(2, 0));
  expect_near(column_of(outcome, Table::host, "power_draw"), {175, 150});
  expect_near(column_of(outcome, Table::host, "energy_usage"), {1650, 750});
}

TEST_P(WorkedExample, FairSharingFillsToOneLevel) {
  Draft draft = on_hosts_of(1, 5);
  draft.settings.exports.interval = sec(10);
  for (const double demand_mhz : {200, 900, 1200, 3000, 6000}) add_task(draft, Millis{0}, sec(11), demand_mhz);
  expect_near(column_of(outcome_of(draft), Table::task, "cpu_usage"), {200, 900, 1200, 1350, 1350, 0, 0, 0, 0, 0});
}

TEST_P(WorkedExample, SlowedTasksSpeedUpWhenOneLeaves) {
  Draft draft = on_hosts_of(1, 4);
  draft.settings.scaling = Scaling::perfect;
  add_task(draft, Millis{0}, sec(12), 2000);
  add_task(draft, Millis{0}, sec(16), 4000);
  EXPECT_THAT(column_of(outcome_of(draft), Table::job, "finish_time"), ElementsAre(12'000, 22'000));
}

TEST_P(WorkedExample, AFailedTaskResumesFromItsLastCheckpoint) {
  Draft draft = on_hosts_of(1, 1);
  add_task(draft, Millis{0}, sec(600));
  draft.settings.checkpoints = {sec(60), sec(1)};
  draft.settings.failures =
      TracedFailures{std::make_shared<std::vector<Outage>>(1, Outage{sec(300), sec(300), 1}), 0, false};
  const Outcome outcome = outcome_of(draft);
  EXPECT_THAT(figures_in(outcome.rows(Table::task).back(),
                         {"finish_time", "failure_delay", "checkpoint_delay", "scheduling_delay", "num_failures"}),
              ElementsAre(965'000, 56'000, 9000, 300'000, 1));
}

TEST_P(WorkedExample, ADeferredTaskWaitsForALowRowOrItsLatestStart) {
  for (const auto& [deadline, start] : {std::pair(6 * one_hour, 2 * one_hour), std::pair(sec(9000), sec(5400))}) {
    Draft draft = on_hosts_of(1, 1);
    draft.sites[0].site.carbon = hourly({400, 300, 100, 200, 300, 400});
    std::get<FilterPolicy>(draft.settings.policy).time_shift = TimeShift{.forecast_rows = 4};
    Task& task = add_task(draft, Millis{0}, one_hour);
    task.deferrable = true;
    task.deadline = deadline;
    EXPECT_THAT(column_of(outcome_of(draft), Table::job, "start_time"), ElementsAre(in_ms(start)));
  }
}

TEST_P(WorkedExample, ABatteryMovesEnergyIntoTheCleanHour) {
  Draft draft = on_hosts_of(1, 1);
  draft.settings.exports.interval = one_hour;
  draft.sites[0].site.carbon = hourly({100, 400});
  draft.sites[0].site.battery = Battery{.capacity_j = 0.15 * 3.6e6, .charging_w = 300, .policy = {.threshold = 250}};
  add_task(draft, Millis{0}, 2 * one_hour);
  const Outcome outcome = outcome_of(draft);
  expect_near(column_of(outcome, Table::power_source, "energy_usage"), {0.35 * 3.6e6, 0.05 * 3.6e6, 0});
  expect_near(column_of(outcome, Table::power_source, "carbon_emission"), {35, 20, 0});
  expect_near(column_of(outcome, Table::battery, "charge"), {0.15 * 3.6e6, 0, 0});
}

// It runs empty at 2.5 h, when the row equals the mean. The next row is below the mean, but repeats the value.
TEST_P(WorkedExample, ARepeatedValueDoesNotWakeABatteryThatRanEmpty) {
  Draft draft = on_hosts_of(1, 1);
  draft.sites[0].site.carbon = hourly({0, 200, 100, 100});
  draft.sites[0].site.battery =
      Battery{.capacity_j = 0.3 * 3.6e6,
              .initial_charge_j = 0.3 * 3.6e6,
              .charging_w = 100,
              .policy = {.rule = BatteryRule::running_mean, .threshold = 300, .window_rows = 3}};
  add_task(draft, Millis{0}, 4 * one_hour);
  expect_near(figures_in(outcome_of(draft).summary, {"battery_charge_left_kwh", "grid_energy_kwh"}), {0, 0.5});
}

TEST_P(WorkedExample, BackfillingStartsSixJobsInThreeWays) {
  const auto starts_s = [](Backfill backfill) {
    Draft draft = on_hosts_of(10, 1);
    draft.settings.policy = BatchPolicy{backfill};
    const std::array<std::array<int, 3>, 6> jobs{
        {{6, 100, 100}, {8, 100, 100}, {9, 100, 100}, {2, 250, 250}, {2, 50, 90}, {2, 20, 200}}};
    for (const auto& [nodes, length_s, limit_s] : jobs) {
      Task& task = add_task(draft, sec(std::ssize(draft.tasks)), sec(length_s));
      task.node_count = nodes;
      task.time_limit = sec(limit_s);
    }
    std::vector<double> starts = column_of(outcome_of(draft), Table::job, "start_time");
    for (double& start : starts) start /= 1000;
    return starts;
  };
  EXPECT_THAT(starts_s(Backfill::none), ElementsAre(0, 100, 200, 300, 300, 300));
  EXPECT_THAT(starts_s(Backfill::easy), ElementsAre(0, 100, 253, 3, 4, 353));
  EXPECT_THAT(starts_s(Backfill::conservative), ElementsAre(0, 100, 200, 300, 4, 300));
}

TEST_P(WorkedExample, ALastQuarterHourOfOneMillisecondIsMeteredWithTheTimeBeforeIt) {
  Draft draft = on_hosts_of(1, 1);
  draft.settings.exports.interval = 100 * one_day;
  draft.sites[0].site.pue = 1.7;
  add_task(draft, Millis{0}, 10 * one_day, 0);
  draft.tasks[0].steps.push_back({one_ms, 1000});
  expect_near(figures_in(outcome_of(draft).summary, {"peak_power_kw"}), {0.17 + (0.17 / 900'000)}, 1e-11);
}

Draft priced_facility(bool saves_power) {
  Draft draft = on_hosts_of(2, 1);
  draft.for_each_host_entry([&](DraftHosts& hosts) {
    hosts.power.embodied = {1752, 4};
    if (!saves_power) return;
    hosts.hardware.sleep = {sec(600), sec(150)};
    hosts.power.boot_w = 125;
    hosts.power.off_w = 10;
  });
  draft.sites[0].site = {
      .pue = 1.2, .carbon = hourly({300, 100}), .price = hourly({0.2, -0.1}), .flat_price_per_kwh = 0.05};
  draft.demand_charge = {12};
  draft.settings.exports.task_footprint = true;
  add_task(draft, Millis{0}, sec(3600));
  add_task(draft, sec(2400), sec(1800));
  return draft;
}

void expect_bill(const Outcome& outcome, const std::vector<double>& summary, const std::vector<double>& second_task) {
  expect_near(figures_in(outcome.summary,
                         {"makespan_s", "wait_max_s", "host_energy_kwh", "grid_energy_kwh", "carbon_operational_kg",
                          "carbon_embodied_kg", "peak_power_kw", "demand_cost", "energy_cost"}),
              summary);
  const auto footprint = [&](std::size_t task) {
    return figures_in(outcome.rows(Table::job).at(task),
                      {"energy_j", "carbon_operational_g", "carbon_embodied_g", "energy_cost"});
  };
  expect_near(footprint(0), {720'000, 72, 50, 0.06});
  expect_near(footprint(1), second_task);
}

TEST_P(WorkedExample, TheBillOfHostsThatStayOn) {
  expect_bill(outcome_of(priced_facility(false)), {4200, 0, 0.383333, 0.46, 0.126, 0.116667, 0.48, 0.009333, 0.097},
              {360'000, 28, 25, 0.018});
}

TEST_P(WorkedExample, TheBillOfHostsThatSwitchOff) {
  const Outcome outcome = outcome_of(priced_facility(true));
  expect_bill(outcome, {4350, 150, 0.343958, 0.41275, 0.109725, 0.120833, 0.48, 0.009667, 0.0820375},
              {378'750, 27.875, 27.083333, 0.0165625});
  expect_near(figures_in(outcome.summary, {"host_boots", "host_off_share"}), {1, (1800.0 + 150) / (2 * 4350)});
}

}  // namespace
}  // namespace rackcast::testing::plain

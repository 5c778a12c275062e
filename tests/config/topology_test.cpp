#include <random>

#include "base/text.hpp"
#include "base/time.hpp"
#include "config/build/unique_names.hpp"
#include "config/experiment_fixture.hpp"
#include "io/text/quantity.hpp"
#include "io/text/typed_time.hpp"
#include "study/fit/fitted_topology.hpp"

namespace rackcast::testing {
namespace {

using ::testing::AllOf;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

TEST(Quantity, UnitsGiveExactValues) {
  using enum Quantity;
  const std::vector<std::tuple<const char*, Quantity, double>> cases{
      {"2.1 GHz", frequency, 2100}, {" 2.5E+9hertz ", frequency, 2500},
      {"7 mHz", frequency, 7},      {"3\u00A0giga hertz", frequency, 3000},
      {"0.29 KW", power, 290},      {"1 mW", power, 1e6},
      {"16 GIB", size, 16384},      {"1048576 bytes", size, 1},
      {"8 Mib", size, 1},           {"16 gb", size, 2e9 / 0x1p20},
      {"1 tebibyte", size, 0x1p20}, {"1 KiB/s", rate, 8},
      {"2 Mibps", rate, 2048},      {"1 KiB per second", rate, 8},
      {"0.9 MJ", energy, 0.25},     {"1.5kWh", energy, 1.5},
      {"0.29 s", time, 290},        {"5ms", time, 5},
      {"5 m", time, 300'000},       {"2 Hours", time, 7.2e6},
      {"3 days", time, 2.592e8},    {"1500 micros", time, 1.5},
      {"1h30m", time, 5.4e6},       {"1 d 2 h .5s", time, 93'600'500},
      {"P1DT2H", time, 9.36e7},     {"PT1M0.5S", time, 60'500}};
  for (const auto& [text, quantity, value] : cases) EXPECT_EQ(parse_quantity(text, quantity), value) << text;
  for (const char* text : {"16G", "16 GHz", "GiB", "1,5 GB", "1 000 GB", "nan B", "1e400 B", "16 GB/s", ""}) {
    EXPECT_EQ(parse_quantity(text, size), std::nullopt) << text;
  }
  for (const char* text : {"P1M", "P1Y", "P", "PT", "1 week", "1h30", "-1h30m", "1h-30m", "1.5.2h"})
    EXPECT_EQ(parse_quantity(text, time), std::nullopt) << text;
}

TEST(Quantity, DatesAreUtcUnlessTheyHaveAZone) {
  constexpr Millis leap_day{1'709'164'800'000};
  EXPECT_EQ(parse_unambiguous_time("2024-02-29"), leap_day);
  EXPECT_EQ(parse_unambiguous_time("2024-02-29 01:30+01:30"), leap_day);
  EXPECT_EQ(parse_unambiguous_time("2024-02-28T23:00:00.0129-01:00"), leap_day + Millis{12});
  for (const char* text : {"29.02.2024", "2/29/2024", "2024-02-28T24:00", " 2024-02-29Z", "2024-02-29 23:59+23:59"}) {
    EXPECT_EQ(parse_unambiguous_time(text), leap_day) << text;
  }
  EXPECT_EQ(iso_instant(Millis{-1}), "1969-12-31T23:59:59.999");
  EXPECT_EQ(parse_unambiguous_time(iso_instant(first_time)), first_time);
  for (const char* text :
       {"2023-02-29", "01/03/2024", "2024-01-01T12", "0000-12-31", "2024-01-01T00:00:00.", "2024-01-01T00:00 CET"}) {
    EXPECT_EQ(parse_unambiguous_time(text), std::nullopt) << text;
  }
}

TEST(UniqueNames, AgreeWithTryingEverySuffix) {
  const std::vector<std::string> pool{"a", "a-0", "a-1", "a-01", "a-0-0", "a-3", "a-", "b", "", "-0"};
  for (std::uint32_t seed = 0; seed < 200; ++seed) {
    std::mt19937 random(seed);
    UniqueNames unique;
    std::vector<std::string> names;
    std::vector<std::string> expected;
    for (int entry = 0; entry < 8; ++entry) {
      const std::string& name = pool[random() % pool.size()];
      const std::uint32_t copies = random() % 4;
      unique.take(name, copies, names);
      for (std::uint32_t copy = 0; copy < copies; ++copy) {
        std::string tried = name;
        for (int suffix = 0; std::ranges::contains(expected, tried); ++suffix) tried = fmt("{}-{}", name, suffix);
        expected.push_back(tried);
      }
    }
    ASSERT_EQ(names, expected) << "seed " << seed;
  }
}

using TopologyFile = ExperimentTest;

TEST_F(TopologyFile, CountsAreMultipliedOutInOrder) {
  write("t.json", fmt("{{'clusters': [{{'name': 'c', 'count': 2, 'hosts': [{}, {}]}}, {{'count': 0, 'hosts': [{}]}},"
                      "{{'hosts': []}}, {{'name': 'c', 'hosts': [{}]}}]}}",
                      host("'name': 'n', 'count': 2"), host("'count': 0"), host(), host("'name': 'n-0'")));
  const Topology topology = *first().topology;
  EXPECT_THAT(topology.host_names, ElementsAre("n", "n-0", "n-1", "n-2", "n-0-0"));
  EXPECT_THAT(topology.clusters, ElementsAre(Cluster{"c", "c", {0, 2}, 0}, Cluster{"c-0", "c", {2, 2}, 1},
                                             Cluster{"Cluster", "Cluster", {4, 0}, 2}, Cluster{"c-1", "c", {4, 1}, 3}));
  ASSERT_EQ(topology.groups.size(), 3);
  EXPECT_EQ(topology.groups[2].cluster, 3);
  EXPECT_EQ(topology.groups[0].power, HostPower{});
  EXPECT_EQ(topology.sites[3].source_name, "PowerSource-2");
  EXPECT_EQ(topology.sites[1].name, "c-0");
}

TEST_F(TopologyFile, EveryKeyOfAHostReachesTheModelInEverySpelling) {
  const HostGroup expected{
      .hosts = {0, 1},
      .hardware = {.cpu = {1, 12, 2100, Distribution::best_effort, 1, Millis{250}},
                   .gpu = {2, 100, 1500, Distribution::fixed_share, 0.5, one_second, Overhead::constant, 0.05},
                   .memory_mib = 15258,
                   .sleep = SleepTimes{Millis{600'000}, Millis{150'000}}},
      .power = {.cpu = {.curve = PowerCurve::power_law, .idle_w = 50, .max_w = 300, .parameter = 0.4},
                .gpu = {.curve = PowerCurve::asymptotic, .idle_w = 10, .max_w = 20, .parameter = 0.3, .dvfs = false},
                .boot_w = 125,
                .off_w = 10,
                .embodied = {1752, 4}}};
  const std::string common =
      "'powerSaving': {'idleSeconds': 600, 'bootSeconds': 150, 'bootPower': 125, 'offPower': '10 W'},"
      "'embodiedCarbon': 1752, 'expectedLifetime': 4,"
      "'gpuPowerModel': {'modelType': 'asymptotic', 'idlePower': 10, 'maxPower': 20, 'asymUtil': 0.3, 'dvfs': "
      "'false'},";
  source.is_strict = true;
  write_topology(common +
                 "'cpu': null, 'cpus': [{'coreCount': 4, 'coreSpeed': 2100, 'count': 2}, {'coreCount': 4.0, "
                 "'coreSpeed': '2.1GHz'}],"
                 "'memory': {'memorySize': '16 GB', 'memorySpeed': -1},"
                 "'gpu': {'count': 2, 'coreCount': 100, 'coreSpeed': 1500, 'memoryBandwidth': '900 GBps',"
                 "  'virtualizationOverHeadModel': {'type': 'CONSTANT', 'percentageOverhead': -1}},"
                 "'cpuPowerModel': null, 'powerModel': {'modelType': 'constant'},"
                 "'CpuPowerModel': {'modelType': 'powerlaw', 'idlePower': 50, 'maxPower': '0.3 kW', 'exponent': 0.4},"
                 "'cpuDistributionPolicy': {'type': 'BEST_EFFORT', 'updateIntervalLength': 250},"
                 "'gpuDistributionPolicy': {'type': 'FIXED_SHARE', 'shareRatio': 0.5}");
  EXPECT_EQ(first().topology->groups[0], expected);
  write_topology(
      common +
      "'cpu': {'coreCount': 6, 'count': 2, 'coreSpeed': 2100, 'architecture': 'x'}, 'memory': {'size': 15258.9},"
      "'gpu': {'count': 2, 'coreCount': 100, 'coreSpeed': 1500, 'memory': '8 GiB', 'virtualizationOverhead': {'type': "
      "'constant'}},"
      "'cpuPowerModel': {'type': 'powerLaw', 'modelType': 'sqrt', 'idlePower': 50, 'maxPower': 300, 'exponent': 0.4},"
      "'cpuDistribution': {'type': 'bestEffort', 'updateInterval': '0.25 s'},"
      "'gpuDistribution': {'type': 'fixedShare', 'shareRatio': '0.5'}");
  EXPECT_EQ(first("'topologies': [{'importFrom': 't.json'}]").topology->groups[0], expected);
  EXPECT_THAT(warnings(), IsEmpty());
}

TEST_F(TopologyFile, OnlyOpenDc3HasADefaultPowerCurve) {
  write_topology("'cpuPowerModel': {'idlePower': 1, 'maxPower': 2}");
  EXPECT_THAT(refusal(), HasSubstr("clusters[0].hosts[0].cpuPowerModel lacks the key modelType"));
  EXPECT_EQ(first("'topologies': [{'importFrom': 't.json'}]").topology->groups[0].power.cpu,
            (PowerModel{.idle_w = 1, .max_w = 2}));
}

TEST_F(TopologyFile, ADatacenterIsOneSite) {
  write("t.json", fmt("{{'demandCharge': {{'perKw': 12}}, 'datacenters': [{{'clusters': [{{'count': 2, 'hosts': "
                      "[{0}]}}, {{'hosts': [{0}]}}],"
                      "'powerSource': {{'carbon': {1}, 'pue': 1.2, 'pricePerKwh': -0.05, 'maxPower': '1 MW'}},"
                      "'battery': {{'capacity': '2 kWh', 'initialCharge': 900000, 'chargingSpeed': '1 kW',"
                      "  'policy': {{'type': 'double', 'lowerThreshold': 1, 'upperThreshold': 2}}}}}},"
                      "{{'clusters': [{{'hosts': [{0}]}}], 'powerSource': {{'carbon': {1}}}}}]}}",
                      host(), carbon_rows));
  const Topology topology = *first().topology;
  ASSERT_EQ(topology.sites.size(), 2);
  const Site& site = topology.sites[0];
  EXPECT_EQ(std::tie(site.name, site.hosts, site.pue, site.flat_price_per_kwh, site.max_power_w),
            std::tuple("DC", HostRange{0, 3}, 1.2, -0.05, 1e6));
  EXPECT_EQ(std::tie(site.battery->capacity_j, site.battery->initial_charge_j, site.battery->policy.upper_threshold),
            std::tuple(7.2e6, 9e5, 2));
  EXPECT_EQ(site.carbon, topology.sites[1].carbon);
  EXPECT_EQ(topology.clusters[3], (Cluster{"Cluster-2", "Cluster", {3, 1}, 1}));
  EXPECT_EQ(topology.demand_charge->days, 30);
  EXPECT_THAT(warnings(), ElementsAre(HasSubstr("initialCharge is 900000, which on a datacenter is joules"),
                                      HasSubstr("has no price"), HasSubstr("runningTotals")));

  const PowerModel fitted{.curve = PowerCurve::mse, .idle_w = 32, .max_w = 180.5, .parameter = 1.4};
  scratch.write("t.json", topology_with_power_model(*experiment, fitted));
  source.is_strict = true;
  const Topology again = *first().topology;
  for (const HostGroup& group : again.groups) EXPECT_EQ(group.power.cpu, fitted);
  EXPECT_EQ(again.clusters, topology.clusters);
  EXPECT_EQ(again.sites[0].battery->capacity_j, 7.2e6);
  EXPECT_EQ(again.sites[1].carbon->values, site.carbon->values);
}

TEST_F(TopologyFile, WrongHostsAreRefusedWithPlaceAndValue) {
  const std::vector<std::pair<const char*, const char*>> cases{
      {"'cpu': {'coreCount': -4, 'coreSpeed': 1000}",
       "clusters[0].hosts[0].cpu.coreCount is -4; it must be at least 1"},
      {"'cpu': {'coreCount': 2.5, 'coreSpeed': 1000}", "is 2.5; it must be a whole number"},
      {"'cpu': {'coreCount': 1, 'coreSpeed': 0}", "coreSpeed is 0; it must be above 0"},
      {"'cpu': {'coreCount': 1, 'coreSpeed': '2 GiB'}", "it must be a frequency"},
      {"'cpu': {'coreCount': 1001, 'count': 1000, 'coreSpeed': 1000}", "has 1,001,000 cores"},
      {"'cpu': null, 'cpus': [{'coreCount': 1, 'coreSpeed': 1000}, {'coreCount': 1, 'coreSpeed': 2000}]",
       "differ in coreSpeed"},
      {"'memory': {'memorySize': '100 kB'}", "it must be at least 1 MiB"},
      {"'count': 0", "has no host"},
      {"'count': 10000001", "has 10000001 hosts"},
      {"'count': 1e30", "fits in 64 bits"},
      {"'gpu': {'count': 1025, 'coreCount': 1, 'coreSpeed': 1000}", "at most 1,024"},
      {"'gpu': {'count': 9, 'coreCount': 1, 'coreSpeed': 1000}, 'gpuPowerModel': {'modelType': 'constant', 'power': "
       "2e8}",
       "1 GW"},
      {"'cpuPowerModel': {'modelType': 'liner', 'idlePower': 1, 'maxPower': 2}", "did you mean linear?"},
      {"'cpuPowerModel': {'modelType': 'sqrt', 'idlePower': 3, 'maxPower': 2}",
       "idlePower is 3; it must be at most maxPower"},
      {"'cpuPowerModel': {'modelType': 'powerLaw', 'idlePower': 1, 'maxPower': 2}", "lacks the key exponent"},
      {"'powerSaving': {'idleSeconds': 1}", "lacks the key offPower"}};
  for (const auto& [keys, message] : cases) {
    write_topology(keys);
    EXPECT_THAT(refusal(), HasSubstr(message));
  }
  write("t.json", "{'clusters': [\n{'hosts': [{'cpu': 7}]}]}");
  EXPECT_THAT(refusal(), HasSubstr("t.json:2:20: clusters[0].hosts[0].cpu is 7; it must be an object"));
}

TEST_F(TopologyFile, WrongClustersAreRefused) {
  write_topology(
      "",
      "'battery': {'capacity': 1, 'initialCharge': 2, 'chargingSpeed': 1, 'batteryPolicy': {'type': 'runningMedian'}}");
  EXPECT_THAT(refusal(), AllOf(HasSubstr("initialCharge is 2; it must be at most the capacity"),
                               HasSubstr("one of single, double, runningMean, runningMeanPlus")));
  write("t.json", fmt("{{'clusters': [{{'hosts': [{}]}}, {{'count': 1e15, 'hosts': []}}]}}", host()));
  EXPECT_THAT(refusal(), HasSubstr("clusters, with every count multiplied out"));
  write("t.json",
        fmt("{{'clusters': [], 'datacenters': [{{'clusters': [{{'hosts': [{}], 'powerSource': {{}}}}]}}]}}", host()));
  EXPECT_THAT(refusal(), AllOf(HasSubstr("both clusters and datacenters"), HasSubstr("has its own powerSource")));
}

TEST_F(TopologyFile, KeysWithoutEffectGetAWarning) {
  write_topology(
      "'powerSaving': {'idleSeconds': 0, 'bootSeconds': 0, 'bootPower': 0, 'offPower': 200}",
      "'battery': {'capacity': 1, 'chargingSpeed': 1, 'batteryPolicy': {'type': 'single', 'carbonThreshold': 1}}");
  load();
  EXPECT_THAT(warnings(),
              ElementsAre(HasSubstr("offPower is 200 W, not below"), HasSubstr("battery has no carbon trace")));
  EXPECT_THAT(refusal("'allocationPolicies': [{'type': 'batch', 'backfill': 'conservative'}]"),
              AllOf(HasSubstr("conservative"), HasSubstr("powerSaving")));
}

}  // namespace
}  // namespace rackcast::testing

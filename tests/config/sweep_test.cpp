#include "config/experiment_fixture.hpp"
#include "config/sweep/scenario_space.hpp"
#include "config/tracker.hpp"
#include "study/example.hpp"
#include "traces/traces.hpp"

namespace rackcast::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

class Sweep : public ExperimentTest {
 protected:
  Warnings of_traces;

  static std::string sweep(std::string_view paths) { return fmt("'sweep': {{{}}}", paths); }

  template <class Read>
  auto in_each_scenario(const Read& read) {
    std::vector<decltype(read(experiment->scenario(0, 0)))> values;
    values.reserve(experiment->scenario_count());
    for (std::size_t index = 0; index < experiment->scenario_count(); ++index)
      values.push_back(read(experiment->scenario(index, 0)));
    return values;
  }
};

TEST_F(Sweep, TheLastPathChangesFastestAndRepeatsAreDropped) {
  load("'maxNumFailures': [1, 2], " + sweep("'topology.clusters[0].hosts[0].count': ['3', 3, null], "
                                            "'exportModel.exportInterval': {'from': 20, 'to': 10, 'step': -10}"));
  EXPECT_THAT(in_each_scenario([](const Scenario& scenario) {
                return fmt("{} {} {}", scenario.max_failures, scenario.topology->host_count(),
                           in_seconds(scenario.exports.interval));
              }),
              ElementsAre("1 3 20", "1 3 10", "1 1 20", "1 1 10", "2 3 20", "2 3 10", "2 1 20", "2 1 10"));
  EXPECT_EQ(experiment->labels(0).swept[0], SweptValue{std::int64_t{3}});
  EXPECT_THAT(experiment->labels(3).swept, ElementsAre(SweptValue{}, SweptValue{std::int64_t{10}}));
  EXPECT_EQ(experiment->scenario(0, 0).topology, experiment->scenario(5, 0).topology);
  EXPECT_THAT(tracker_entry(*experiment, 1), HasSubstr(R"("exportModelSpec":{"exportInterval":10,)"));
}

TEST_F(Sweep, AWalkGivesEachScenarioTheSettingsThatItHasAlone) {
  write("u.json", fmt("{{'clusters': [{{'hosts': [{}, {}]}}]}}", host("'name': 'a'"), host("'name': 'b'")));
  write("t.json", fmt("{{'clusters': [{{'hosts': [{}, {}]}}]}}", host("'name': 'c'"), host("'name': 'd'")));
  const ScenarioSpace& space =
      load("'topologies': [{'pathToFile': 't.json'}, {'pathToFile': 'u.json'}], " +
           sweep(fmt("'topology.clusters[0].hosts[1]': [null, {}], 'topology.clusters[0].hosts[0].count': [2, 3],"
                     "'topology.clusters[0].powerSource.pue': [1.5, 2], 'exportModel.exportInterval': [10, 20]",
                     host("'name': 'e'"))))
          .space();
  ASSERT_EQ(space.size(), 32);
  SweepWalk walk{.outcomes = std::vector<PatchOutcome>(space.paths().size())};
  for (const ScenarioPart part : {ScenarioPart::topology, ScenarioPart::export_model}) {
    for (const std::size_t stride : {1, 7, 16}) {
      for (std::size_t step = 0; step < space.size(); ++step) {
        const std::size_t scenario = step * stride % space.size();
        EXPECT_EQ(space.settings_in(scenario, part, &walk).dump(), space.settings_in(scenario, part).dump());
      }
    }
  }
}

// The plain reference is an experiment for each scenario alone, which has nothing to share.
TEST_F(Sweep, ScenariosShareOnlyTheHostsThatTheyHaveInCommon) {
  write("t.json", fmt("{{'clusters': [{{'hosts': [{}, {}]}}, {{'hosts': [{}]}}]}}", host("'name': 'n-0'"),
                      host("'name': 'n', 'count': 2"), host("'name': 'n'")));
  const auto paths = [](std::string_view copies, std::string_view cores, std::string_view pue) {
    return sweep(
        fmt("'topology.clusters[0].count': [{}], 'topology.clusters[1].hosts[0].cpu.coreCount': [{}],"
            "'topology.clusters[0].powerSource.pue': [{}]",
            copies, cores, pue));
  };
  load(paths("1, 2", "4, 8", "1, 2"));
  const auto topologies = in_each_scenario([](const Scenario& scenario) { return scenario.topology; });
  std::vector<std::string> settings(topologies.size());
  for (std::size_t index = 0; index < settings.size(); ++index) settings[index] = experiment->sources(index).settings;
  EXPECT_TRUE(topologies[0]->groups.is_copy_of(topologies[1]->groups));
  for (std::size_t index = 0; index < topologies.size(); ++index) {
    const Scenario alone = first(paths(index < 4 ? "1" : "2", index % 4 < 2 ? "4" : "8", index % 2 == 0 ? "1" : "2"));
    EXPECT_EQ(topologies[index]->groups, alone.topology->groups) << index;
    EXPECT_EQ(topologies[index]->host_names, alone.topology->host_names) << index;
    EXPECT_EQ(topologies[index]->clusters, alone.topology->clusters) << index;
    EXPECT_EQ(settings[index], experiment->sources(0).settings) << index;
  }
}

TEST_F(Sweep, ARangeOfFractionsHitsItsDecimals) {
  load(sweep("'topology.clusters[0].powerSource.pricePerKwh': {'from': -0.3, 'to': 0.3, 'step': 0.1}"));
  EXPECT_THAT(
      in_each_scenario([](const Scenario& scenario) { return scenario.topology->sites[0].flat_price_per_kwh.value(); }),
      ElementsAre(-0.3, -0.2, -0.1, 0, 0.1, 0.2, 0.3));
  EXPECT_EQ(experiment->labels(3).swept[0], SweptValue(0.0));
}

TEST_F(Sweep, APathMayFollowAnother) {
  write_topology("", fmt("'powerSource': {{'carbon': {}}}", carbon_rows));
  load(sweep(
      "'topology.clusters[0].battery.embodiedCarbon': {'of': 'topology.clusters[0].battery.chargingSpeed', 'times': "
      "0.1},"
      "'topology.clusters[0].battery.chargingSpeed': {'of': 'topology.clusters[0].battery.capacity', 'times': 1000},"
      "'topology.clusters[0].battery.capacity': [0.003, '1 MWh'],"
      "'topology.clusters[0].battery': [{'expectedLifetime': 9, 'batteryPolicy': {'type': 'single', 'carbonThreshold': "
      "1}}, null]"));
  EXPECT_THAT(in_each_scenario([](const Scenario& scenario) {
                const std::optional<Battery>& battery = scenario.topology->sites[0].battery;
                return battery ? battery->embodied.carbon_kg : -1;
              }),
              ElementsAre(0.3, -1, 100'000, -1));
  EXPECT_THAT(warnings(), IsEmpty());
}

TEST_F(Sweep, FilesComeInNameOrderAndAreReadOnce) {
  write_example(scratch.path() / "b[1]");
  write_example(scratch.path() / "a");
  write("u.json", fmt("{{'clusters': [{{'hosts': [{}]}}]}}", host("'count': 7")));
  source.traces = std::make_shared<TraceStore>(pool, of_traces);
  const std::string paths = sweep(
      "'topology.clusters[*].powerSource.carbonTracePath': {'files': '*/carbon.parquet'},"
      "'topology.pathToFile': {'files': '[tu].json'}");
  const SharedSeries carbon = load(paths).scenario(2, 0).topology->sites[0].carbon;
  EXPECT_THAT(experiment->labels(3).swept, ElementsAre(SweptValue("b[1]/carbon.parquet"), SweptValue("u.json")));
  EXPECT_EQ(experiment->labels(3).topology, "u");
  EXPECT_EQ(experiment->scenario(3, 0).topology->host_count(), 7);
  EXPECT_EQ(load(paths).scenario(3, 0).topology->sites[0].carbon, carbon);
  EXPECT_NE(experiment->scenario(1, 0).topology->sites[0].carbon, carbon);
}

TEST_F(Sweep, ClustersCountThroughDatacenters) {
  write("t.json", fmt("{{'datacenters': [{{'clusters': [{0}, {0}]}}, {{'clusters': [{0}, {0}]}}]}}",
                      fmt("{{'hosts': [{}]}}", host())));
  const Topology topology =
      *first(sweep("'topology.clusters[*].hosts[*].count': [2], 'topology.clusters[3].hosts[0].count': [5],"
                   "'topology.clusters[2].powerSource.pue': [1.5]"))
           .topology;
  EXPECT_EQ(topology.host_count(), 11);
  EXPECT_EQ(topology.clusters[3].hosts.count, 5);
  EXPECT_EQ(std::pair(topology.sites[0].pue, topology.sites[1].pue), std::pair(1.0, 1.5));
  EXPECT_THAT(refusal(sweep("'topology.clusters[4].count': [1]")), HasSubstr("the list has 4 entries"));
}

TEST_F(Sweep, PositionsMeanWhatTheFileHasThere) {
  write_topology("", fmt("'hosts': [{}, {}, {}]", host("'name': 'a'"), host("'name': 'b'"), host("'name': 'c'")));
  const std::string paths = sweep(
      "'topology.clusters[0].hosts[0]': [null], 'topology.clusters[0].hosts[1]': [null],"
      "'topology.clusters[0].hosts[2].count': [2]");
  EXPECT_THAT(first(paths).topology->host_names, ElementsAre("c", "c-0"));
}

TEST_F(Sweep, AnAbsentObjectStartsFromItsDefault) {
  const Scenario scenario = first(sweep(
      "'topology.clusters[0].hosts[0].cpuPowerModel.idlePower': [50], 'checkpointModel.checkpointInterval': ['10 min'],"
      "'failureModel.prefabName': ['G5k06Exp'], 'failureModel.type': ['prefab'], 'allocationPolicy.policyName': "
      "['Random']"));
  EXPECT_EQ(scenario.topology->groups[0].power.cpu, PowerModel{.idle_w = 50});
  EXPECT_EQ(scenario.checkpoints, CheckpointModel{.interval = Millis{600'000}});
  EXPECT_EQ(experiment->labels(0).failure_model, "G5k06Exp");
  EXPECT_EQ(experiment->labels(0).policy, "Random");
}

TEST_F(Sweep, ABaselineStaysAsItIs) {
  load("'allocationPolicies': [{'type': 'prefab'}, {'type': 'filter'}], 'checkpointModels': [null, {}], " +
       sweep("'allocationPolicy.subsetSize': [4], 'checkpointModel.checkpointDuration': [9]"));
  EXPECT_THAT(in_each_scenario([](const Scenario& scenario) {
                return fmt("{} {}", std::get<FilterPolicy>(scenario.policy).subset_size,
                           scenario.checkpoints ? in_ms(scenario.checkpoints->duration) : 0);
              }),
              ElementsAre("1 0", "1 9", "4 0", "4 9"));
  EXPECT_THAT(warnings(), ElementsAre(HasSubstr("leaves some scenarios unchanged: the type prefab has no such key")));
}

TEST_F(Sweep, EntriesThatItMakesEqualAreWarnedOf) {
  const std::string policies = "'allocationPolicies': [{'type': 'filter'}, {'type': 'filter', 'subsetSize': 2}], ";
  load(policies + sweep("'allocationPolicy.filters': [[], [{'type': 'Compute'}]]"));
  EXPECT_THAT(warnings(), ::testing::IsEmpty());
  load(policies + sweep("'allocationPolicy.subsetSize': [3, 4]"));
  EXPECT_THAT(warnings(),
              ElementsAre(HasSubstr("allocationPolicies[1] repeats the scenarios of allocationPolicies[0]")));
  EXPECT_EQ(experiment->scenario_count(), 4);
}

TEST_F(Sweep, AWholePartThatReplacesSeveralEntriesIsWarnedOf) {
  load("'checkpointModels': [null, {}], " + sweep("'checkpointModel': [{'checkpointDuration': 9}]"));
  EXPECT_THAT(warnings(), ElementsAre(HasSubstr("checkpointModels[1] repeats the scenarios of checkpointModels[0]")));
}

TEST_F(Sweep, AnObjectWhoseTypeIsSweptHoldsTheKeysOfAll) {
  source.is_strict = true;
  write_topology("'cpuDistributionPolicy': {'type': 'FIXED_SHARE', 'shareRatio': 0.5, 'updateIntervalLength': 7}");
  load(sweep("'topology.clusters[0].hosts[0].cpuDistributionPolicy.type': ['FIXED_SHARE', 'BEST_EFFORT']"));
  EXPECT_THAT(in_each_scenario([](const Scenario& scenario) {
                const DevicePool& cpu = scenario.topology->groups[0].hardware.cpu;
                return std::pair(cpu.share_ratio, cpu.time_slice.count());
              }),
              ElementsAre(std::pair(0.5, 1000), std::pair(1.0, 7)));
}

TEST_F(Sweep, TheSourceReplacesOrAddsAPath) {
  source.sweep = {{"topology.clusters[0].hosts[0].count", Json::of_list({Json::of_integer(9)})},
                  {"workload.deferAll", Json::of_list({Json::of_boolean(true)})}};
  const Scenario scenario = first(sweep(
      "'topology.clusters[0].hosts[0].count': [1, 2],"
      "'topology.clusters[0].powerSource.maxPower': {'of': 'topology.clusters[0].hosts[0].count', 'times': 400}"));
  EXPECT_EQ(experiment->scenario_count(), 1);
  EXPECT_EQ(scenario.topology->sites[0].max_power_w, 3600);
  EXPECT_TRUE(scenario.workload.tasks->tasks[0].deferrable);
}

TEST_F(Sweep, EveryCombinationIsChecked) {
  const std::vector<std::pair<const char*, const char*>> cases{
      {"'topology.clusters[0].hosts[0].cuont': [1]", "has the unknown key \"cuont\"; did you mean count?"},
      {"'runs': [1]", "the keys there are topology, workload"},
      {"'topology.clusters.count': [1]", "needs a position"},
      {"'topology.clusters[-1].count': [1]", "needs a position"},
      {"'topology.clusters[1].count': [1]", "the list has 1 entry"},
      {"'workload.deferAll.x': [1]", "has no keys"},
      {"'workload.deferAll': []", "is an empty list"},
      {"'workload.deferAll': true", "it must be a list of values"},
      {"'workload.pathToFile': {'files': 'none/*'}", "matches no file"},
      {"'workload.sampleFraction': {'from': 0, 'to': 1, 'step': 0.5}", "is 0; it must be above 0"},
      {"'workload.sampleFraction': {'from': 1, 'to': 2, 'step': 0}", "never gets from 1 to 2"},
      {"'workload.sampleFraction': {'from': 1, 'to': 1e12}", "1,000,000 runs"},
      {"'workload.sampleFraction': {'of': 'workload.sampleFraction'}", "cycle"},
      {"'workload.sampleFraction': {'of': 'workload.deferAll'}", "which is not swept"},
      {"'allocationPolicy.windowSize': [1]", "changes no scenario"},
      {"'topology.clusters[0].hosts[0].cpu': [null]", "lacks the key cpu"},
      {"'topology.clusters[0].count': [1, 1000], 'topology.clusters[0].hosts[0].count': [1, 100000]",
       "100000000 hosts"},
      {"'topology.clusters[0].hosts[0].cpuPowerModel.idlePower': [100, 300],"
       "'topology.clusters[0].hosts[0].cpuPowerModel.maxPower': [400, 250]",
       "idlePower is 300; it must be at most maxPower, which is 250 W"}};
  for (const auto& [paths, message] : cases) EXPECT_THAT(refusal(sweep(paths)), HasSubstr(message));
}

}  // namespace
}  // namespace rackcast::testing

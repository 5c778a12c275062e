#include "config/build/prefabs.hpp"
#include "config/experiment_fixture.hpp"
#include "config/sweep/scenario_space.hpp"
#include "config/tracker.hpp"
#include "study/example.hpp"

namespace rackcast::testing {
namespace {

using ::testing::AllOf;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::MatchesRegex;

std::vector<std::string_view> exported_names(const ExportModel& model, Table table) {
  std::vector<std::string_view> names;
  for (const ColumnIndex column : model.columns(table)) names.push_back(standard_columns(table)[column].name);
  return names;
}

TEST_F(ExperimentTest, AbsentListsHaveTheirDefaults) {
  const Scenario scenario = first("'failureModels': [], 'exportModels': null");
  EXPECT_EQ(scenario.policy, AllocationPolicy(FilterPolicy{.filters = {{FilterKind::vcpu}, {FilterKind::ram}},
                                                           .weighers = {{WeigherKind::ram, 1}},
                                                           .gpu_tasks_need_gpu = true}));
  EXPECT_EQ(scenario.exports, ExportModel{});
  EXPECT_EQ(scenario.failures, FailureModel{});
  EXPECT_EQ(scenario.checkpoints, std::nullopt);
  EXPECT_EQ(scenario.max_failures, 10);
  EXPECT_FALSE(experiment->is_named());
  EXPECT_THAT(experiment->results_folder().string(), MatchesRegex("output/unnamed-simulation-[0-9a-f]{4}"));
  EXPECT_EQ(scenario.topology, experiment->scenario(0, 1).topology);
  EXPECT_THAT(warnings(), IsEmpty());
}

TEST_F(ExperimentTest, ScenariosCountThroughTheListsWithoutRepeats) {
  const Experiment& loaded = load(
      "'maxNumFailures': [3, 4, '3'], 'failureModels': [null, {'type': 'no'}, {'type': 'none', 'name': 'x'}],"
      "'allocationPolicies': [{'type': 'prefab'}, {'policyType': 'mem'}, {'type': 'prefab', 'policyName': 'Mem-Inv'}],"
      "'topologies': [{'pathToFile': 't.json'}, {'pathToFile': './t.json'}, {'pathToFile': 't.json'}]");
  ASSERT_EQ(loaded.scenario_count(), 16);
  EXPECT_EQ(loaded.scenario(1, 0).max_failures, 4);
  EXPECT_EQ(loaded.labels(2).failure_model, "none (type=no)");
  EXPECT_EQ(loaded.labels(4).policy, "MemInv");
  EXPECT_EQ(loaded.labels(8).topology, "t (pathToFile=./t.json)");
  EXPECT_THAT(loaded.space().first_scenarios(ScenarioPart::policy), ElementsAre(0, 4));
  std::set<std::string> settings;
  for (std::size_t index = 0; index < 16; ++index) settings.insert(loaded.sources(index).settings);
  EXPECT_EQ(settings.size(), 16);
}

TEST_F(ExperimentTest, SettingsChangeWithTheTopologyAndWithInlineTasks) {
  const std::string before = load().sources(0).settings;
  EXPECT_EQ(load("'runs': 5").sources(0).settings, before);
  EXPECT_NE(
      load(fmt("'workloads': [{}]", workload(fmt("'tasks': [{}]", merged(task_keys, "'id': 2"))))).sources(0).settings,
      before);
  write_topology("'count': 2");
  EXPECT_NE(load().sources(0).settings, before);
}

TEST_F(ExperimentTest, TheTrackerHasCurrentSpellings) {
  source.output_folder = "out";
  const Experiment& loaded = load(
      "'name': 'a/b', 'initialSeed': -3, 'allocationPolicies': [{'policyType': 'random'}],"
      "'checkpointModels': [{'checkpointWait': 60000}], 'exportModels': [{'printFrequency': null, 'filesToExport': "
      "['HOST']}]");
  EXPECT_EQ(
      tracker_entry(loaded, 0),
      quoted_json("{'id':0,'name':'0','outputFolder':'out/a/b','runs':1,'initialSeed':-3,"
                  "'topologyPathSpec':{'pathToFile':'t.json'},'workloadSpec':{'pathToFile':'','type':'ComputeWorkload',"
                  "'sampleFraction':1,'deferAll':false,'scalingPolicy':'NoDelay'},"
                  "'allocationPolicySpec':{'type':'prefab','policyName':'Random'},"
                  "'exportModelSpec':{'exportInterval':300,'printFrequency':null,'filesToExport':['host'],"
                  "'computeExportConfig':{},'runningTotals':false,'taskFootprint':false},'failureModelSpec':null,"
                  "'checkpointModelSpec':{'checkpointInterval':60000,'checkpointDuration':300000,"
                  "'checkpointIntervalScaling':1},'topology':{'pathToFile':'t.json'},'workload':{'pathToFile':'','type'"
                  ":'ComputeWorkload',"
                  "'sampleFraction':1,'deferAll':false,'scalingPolicy':'NoDelay'},"
                  "'allocationPolicy':{'type':'prefab','policyName':'Random'},'maxNumFailures':10}"));
}

TEST_F(ExperimentTest, PoliciesReachTheModel) {
  const auto policy = [&](std::string_view keys) { return first(fmt("'allocationPolicies': [{{{}}}]", keys)).policy; };
  const std::vector<Weigher> fewest_tasks{{WeigherKind::instance_count, -1}};
  EXPECT_EQ(
      policy(
          "'type': 'filter', 'subsetSize': 3, 'weighters': [{'type': 'coreRam', 'multiplier': -2}, {'type': 'VGpu'}],"
          "'filters': [{'type': 'Compute'}, {'type': 'vgpu', 'allocationRatio': 2}, {'type': 'VCpuCapacity'},"
          "{'type': 'InstanceCount', 'limit': 5}]"),
      AllocationPolicy(
          FilterPolicy{{{FilterKind::vgpu, 2}, {FilterKind::vcpu_capacity}, {FilterKind::instance_count, 1, 5}},
                       {{WeigherKind::core_ram, -2}, {WeigherKind::vgpu, 1}},
                       3}));
  EXPECT_EQ(policy("'type': 'timeshift', 'subsetSize': 3, 'taskStopper': {}"),
            AllocationPolicy(FilterPolicy{{}, fewest_tasks, 1, true, TimeShift{.stopper = TaskStopper{}}}));
  EXPECT_THAT(warnings(), ElementsAre(HasSubstr("memorize is true"), HasSubstr("no carbon trace"),
                                      HasSubstr("no deferrable task")));
  EXPECT_EQ(policy("'type': 'filter', 'timeshift': {'forecastSize': 6, 'signal': 'price'}"),
            AllocationPolicy(FilterPolicy{.time_shift = TimeShift{.signal = Signal::price, .forecast_rows = 6}}));
  EXPECT_THAT(warnings()[0], HasSubstr("no price trace"));
  EXPECT_EQ(policy("'type': 'prefab', 'prefabName': 'gpu_task_memorizing'"),
            AllocationPolicy(
                FilterPolicy{{{FilterKind::vcpu}, {FilterKind::ram}, {FilterKind::vgpu}}, fewest_tasks, 1, true}));
  EXPECT_EQ(policy("'type': 'batch'"), AllocationPolicy(BatchPolicy{}));
  EXPECT_EQ(policy("'type': 'batch', 'backfill': 'none', 'exclusive': true"),
            AllocationPolicy(BatchPolicy{Backfill::none, true}));
}

TEST_F(ExperimentTest, FailureModelsReachTheModel) {
  const auto failures = [&](std::string_view keys) { return first(fmt("'failureModels': [{{{}}}]", keys)).failures; };
  EXPECT_EQ(prefab_failure_choices().size(), 36);
  EXPECT_EQ(
      failures("'type': 'prefab', 'prefabName': 'nd07cpulogn'"),
      FailureModel(SampledFailures{{Law::log_normal, 0.3, 2.2}, {Law::log_normal, -1.02, 1.27}, {Law::uniform, 0, 1}}));
  EXPECT_EQ(failures("'type': 'custom', 'iatSampler': {'type': 'gamma', 'scale': 2, 'shape': 3},"
                     "'duration': {'type': 'pareto', 'scale': 4, 'shape': 5}, 'hostFraction': {'type': 'normal', "
                     "'mean': -1, 'std': 6}"),
            FailureModel(SampledFailures{{Law::gamma, 3, 2}, {Law::pareto, 4, 5}, {Law::normal, -1, 6}}));
  const std::string rows =
      "'type': 'inline-trace', 'failures': [{'interval': 0, 'duration': '1 min', 'intensity': 0.5}]";
  const auto traced = std::get<TracedFailures>(failures(rows + ", 'repeat': 'false', 'startPoint': 0.5"));
  EXPECT_EQ(std::tuple(traced.rows->at(0).length, traced.start_point, traced.repeat),
            std::tuple(Millis{60'000}, 0.5, false));
  EXPECT_THAT(refusal(fmt("'failureModels': [{{{}}}]", rows)), HasSubstr("failure_interval is always 0"));
}

TEST_F(ExperimentTest, ABareExportIntervalDependsOnTheForm) {
  const std::string models = "'exportModels': [{'exportInterval': 1500}]";
  EXPECT_EQ(first(models).exports.interval, Millis{1'500'000});
  EXPECT_EQ(first(models + ", 'topologies': [{'importFrom': 't.json'}]").exports.interval, Millis{1500});
}

TEST_F(ExperimentTest, ColumnsAreSelectedInEitherForm) {
  const Experiment& loaded = load(
      "'computeExportConfig': {'hostExportColumns': [' Power Draw', 'gpu_usage_0', 'cpu_limit', 'power_draw', "
      "'uptme'], 'taskExportColumns': []},"
      "'exportModels': [{}, {'columns': {'host': {'type': 'only', 'columns': ['power_draw', 'core_count']},"
      "  'service': {'type': 'only', 'columns': []}}}]");
  const ExportModel listed = loaded.scenario(0, 0).exports;
  const ExportModel only = loaded.scenario(1, 0).exports;
  EXPECT_THAT(exported_names(listed, Table::host), ElementsAre("power_draw", "cpu_capacity", "host_name",
                                                               "cluster_name", "timestamp", "timestamp_absolute"));
  EXPECT_EQ(exported_names(listed, Table::task).size(), standard_columns(Table::task).size());
  EXPECT_THAT(exported_names(only, Table::host),
              ElementsAre("core_count", "power_draw", "host_name", "cluster_name", "timestamp", "timestamp_absolute"));
  EXPECT_THAT(exported_names(only, Table::service), ElementsAre("timestamp", "timestamp_absolute"));
  EXPECT_THAT(warnings(), ElementsAre(HasSubstr("did you mean uptime?")));
}

TEST_F(ExperimentTest, ImportsStartAtTheirFileAndReferencesAtTheExperiment) {
  write_example(scratch.path() / "a b");
  write("parts/host.json", host("'name': 'imported', 'count': 2"));
  write("parts/site.json",
        "{'clusters': [{'hosts': [{'importFrom': 'host.json', 'count': 3}],"
        "'powerSource': {'carbon': {'type': 'named', 'name': 'a b\\\\carbon.parquet'}}}]}");
  const Scenario scenario =
      first(fmt("'topologies': [{{'importFrom': 'parts/site.json'}}], 'workloads': [{{'type': 'trace', "
                "'submissionTime': '1970-01-02',"
                "'source': {{'type': 'uri', 'uri': 'file://{}/a%20b/workload'}}}}]",
                scratch.path().string()));
  EXPECT_THAT(scenario.topology->host_names, ElementsAre("imported", "imported-0", "imported-1"));
  EXPECT_EQ(scenario.topology->sites[0].carbon->values.size(), 14 * 24);
  EXPECT_EQ(scenario.workload.time_zero, one_day);
  EXPECT_EQ(experiment->labels(0).topology, "site");
  EXPECT_EQ(experiment->trace_files().size(), 3);
  EXPECT_THAT(warnings(), ElementsAre(AllOf(HasSubstr("mem_capacity read as MiB"), HasSubstr("memoryUnit")),
                                      HasSubstr("no speedup")));

  source.input_root = scratch.path() / "parts";
  write("parts/t.json", "{}");
  write("parts/only.json", "{'exportInterval': '1 min'}");
  EXPECT_EQ(
      first("'topologies': [{'importFrom': 't.json'}], 'exportModels': [{'importFrom': 'only.json'}]").exports.interval,
      Millis{60'000});
  EXPECT_THAT(warnings(), ElementsAre(HasSubstr("parts/t.json; the first is used")));
}

TEST_F(ExperimentTest, SpareCarbonTracesAreOneMoreList) {
  write_example(scratch.path() / "x");
  const Experiment& loaded = load("'carbonTracePaths': [null, 'x/carbon.parquet'], 'maxNumFailures': [1, 2]");
  ASSERT_EQ(loaded.scenario_count(), 4);
  EXPECT_EQ(loaded.scenario(1, 0).topology->sites[0].carbon, nullptr);
  EXPECT_NE(loaded.scenario(2, 0).topology->sites[0].carbon, nullptr);
}

TEST_F(ExperimentTest, OnlyAMachineMayLackItsWorkload) {
  EXPECT_THAT(refusal("'workloads': []"), HasSubstr("workloads is missing or empty"));
  source.may_lack_workload = true;
  EXPECT_THAT(first("'workloads': null").workload.tasks->tasks, IsEmpty());
}

TEST_F(ExperimentTest, UnknownKeysAreNamedOnceEach) {
  const std::string keys =
      "'rnus': 2, 'allocationPolicies': [{'type': 'batch', 'subsetSize': 2}, {'type': 'prefab', 'subsetSize': 2}]";
  load(keys);
  EXPECT_THAT(warnings(), ElementsAre(HasSubstr("belongs to the type filter or timeshift (2 times in this file)"),
                                      HasSubstr("\"rnus\", which is ignored; did you mean runs?")));
  source.is_strict = true;
  EXPECT_THAT(refusal(keys), AllOf(HasSubstr("rnus"), HasSubstr("subsetSize")));
}

TEST_F(ExperimentTest, AllProblemsAreListedAtOnce) {
  write("loop.json", "{'importFrom': 'loop.json'}");
  write_topology("'memory': null", "'powerSource': {'carbonTracePath': 'nowhere.parquet'}");
  const std::string message = refusal(
      "'name': 'a/../..', 'runs': 0, 'maxNumFailures': 3, 'checkpointModels': [{'importFrom': 'loop.json'}],"
      "'workloads': [{'type': 'trace', 'source': {'type': 'uri', 'uri': 's3://b/w'}, 'submissionTime': '2023-02-29'}],"
      "'allocationPolicies': [{'type': 'prefab', 'taskOrder': 'x'}, {}], 'exportModels': [{'filesToExport': "
      "['hosts']}],"
      "'failureModels': [{'type': 'custom', 'iatSampler': {'type': 'uniform', 'lower': 2, 'upper': 1},"
      "  'durationSampler': {'type': 'exponential', 'mean': 0}}]");
  const std::vector<std::string> parts{"name is",
                                       "runs is 0",
                                       "maxNumFailures is 3; it must be a list",
                                       "cycle of imports",
                                       "a file: URI",
                                       "2023-02-29",
                                       "taskOrder",
                                       "allocationPolicies[1] lacks the key type",
                                       "did you mean host?",
                                       "lower is 2",
                                       "mean is 0",
                                       "lacks the key nohSampler",
                                       "lacks the key memory",
                                       "nowhere.parquet"};
  for (const std::string& part : parts) EXPECT_THAT(message, HasSubstr(part));
  EXPECT_EQ(split(message, '\n').size(), parts.size()) << message;
}

TEST_F(ExperimentTest, RunsAndRowsAreLimited) {
  EXPECT_THAT(refusal("'runs': 500001, 'maxNumFailures': [1, 2]"), HasSubstr("1,000,000 runs"));
  write_topology("'count': 100000");
  EXPECT_THAT(refusal("'exportModels': [{'exportInterval': '1 ms'}]"), HasSubstr("exportInterval of 0.001 s"));
  EXPECT_EQ(refusal("'exportModels': [{'exportInterval': '1 ms', 'filesToExport': ['service']}]"), "accepted");
}

// Calls `use` with each copy of `value` in which one value, at any depth, is `other`.
void for_each_replacement(const Json& value, const Json& other, const std::function<void(const Json&)>& use) {
  use(other);
  for (const JsonMember& member : value.members()) {
    for_each_replacement(member.value, other, [&](const Json& changed) { use(value.with(member.key, changed)); });
  }
  for (std::size_t index = 0; index < value.items().size(); ++index) {
    for_each_replacement(value.items()[index], other, [&](const Json& changed) {
      std::vector<Json> items(value.items().begin(), value.items().end());
      items[index] = changed;
      use(Json::of_list(std::move(items)));
    });
  }
}

TEST_F(ExperimentTest, AnyValueAnywhereIsRefusedOrGivesWholeScenarios) {
  const std::string rich_host = host(
      "'cpu': null, 'cpus': [{'coreCount': 1, 'coreSpeed': 1000, 'count': 1}, {'coreCount': 1, 'coreSpeed': 1000}], "
      "'expectedLifetime': 1,"
      "'gpu': {'count': 1, 'coreCount': 1, 'coreSpeed': 1000}, 'cpuPowerModel': {'type': 'mse', 'idlePower': 1, "
      "'maxPower': 2}");
  const std::string text = fmt(
      "{{'name': 'n', 'runs': 1, 'topologies': [{{'datacenters': [{{'clusters': [{{'count': 1, 'hosts': [{}]}}], "
      "'powerSource': {{'carbon': {}}},"
      "'battery': {{'capacity': '1 kWh', 'chargingSpeed': 1, 'policy': {{'type': 'single', 'carbonThreshold': "
      "1}}}}}}]}},"
      "{{'pathToFile': 't.json', 'importFrom': null}}], 'workloads': [{}], 'carbonTracePaths': [null], "
      "'maxNumFailures': [1],"
      "'allocationPolicies': [{{'type': 'filter', 'filters': [{{'type': 'InstanceCount', 'limit': 1}}], 'timeshift': "
      "{{'taskStopper': {{}}}}}}, {{'type': 'filter'}}],"
      "'exportModels': [{{'filesToExport': ['host'], 'columns': {{'host': {{'type': 'only', 'columns': "
      "['uptime']}}}}}}],"
      "'computeExportConfig': {{'taskExportColumns': ['uptime']}}, 'checkpointModels': [{{'interval': 5}}],"
      "'failureModels': [{{'type': 'inline-trace', 'failures': [{{'interval': 1, 'duration': 1, 'intensity': 1}}]}}],"
      "'sweep': {{'topology.clusters[*].hosts[0].count': {{'from': 1, 'to': 1, 'step': 1}}, 'workload.scalingPolicy': "
      "['Perfect'],"
      "'checkpointModel.checkpointDuration': {{'of': 'topology.clusters[*].hosts[0].count', 'times': 2}},"
      "'failureModel.type': ['trace-based'], 'exportModel.filesToExport[0]': ['task'], 'allocationPolicy.weighers': "
      "[[{{'type': 'Ram'}}]]}}}}",
      rich_host, carbon_rows, workload());
  Warnings ignored;
  const Json whole = parse_json(quoted_json(text), "e.json", ignored);
#ifdef RACKCAST_SANITIZED
  const Json others = parse_json(R"([null, [{}]])", "others", ignored);
#else
  const Json others =
      parse_json(R"([null, true, -1, 0, 0.5, 1e308, "", "x", [], [null], [{}], {}, {"type": 1}])", "others", ignored);
#endif
  const auto outcome_of = [&](const Json& content) {
    source.content = content;
    return refusal_of([&] {
      const Experiment& loaded = load_file("e.json");
      const std::size_t last = loaded.scenario_count() - 1;
      EXPECT_GT(loaded.scenario(0, 0).topology->host_count() * loaded.scenario(last, 0).topology->host_count(), 0);
      EXPECT_NE(loaded.labels(last).policy, "");
      EXPECT_TRUE(parse_json(tracker_entry(loaded, last), "tracker", ignored).is_object());
      EXPECT_TRUE(parse_json(loaded.sources(0).settings, "settings", ignored).is_list());
    });
  };
  ASSERT_EQ(outcome_of(whole), "accepted");
  for (const Json& other : others.items()) {
    for_each_replacement(whole, other,
                         [&](const Json& changed) { EXPECT_NO_THROW(outcome_of(changed)) << changed.dump(); });
  }
}

}  // namespace
}  // namespace rackcast::testing

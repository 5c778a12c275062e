#include "study/plan.hpp"

#include "base/text.hpp"
#include "config/experiment_fixture.hpp"
#include "store/journal.hpp"
#include "study/planned_runs.hpp"
#include "study/run.hpp"
#include "study/study.hpp"

namespace rackcast::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::UnorderedElementsAre;

class StudyPlan : public ExperimentTest {
 protected:
  using Runs = std::vector<std::uint32_t>;

  std::vector<Runs> runs_by_schedule(std::string_view keys) {
    std::vector<Runs> schedules;
    for (const PlannedRun& planned : plan_runs(load(keys), pool, {})) {
      schedules.resize(planned.schedule + 1);
      schedules.back().push_back(planned.run);
    }
    return schedules;
  }

  static constexpr std::string_view pues = "'topology.clusters[0].powerSource.pue': [1, 2]";
  static constexpr std::string_view counts = "'topology.clusters[0].hosts[0].count': [1, 2]";
};

TEST_F(StudyPlan, RunsThatDifferOnlyInTheGridOrAnUnusedSeedShareASchedule) {
  EXPECT_THAT(runs_by_schedule(fmt("'runs': 2, 'sweep': {{{}, {}}}", pues, counts)),
              ElementsAre(Runs{0, 1, 4, 5}, Runs{2, 3, 6, 7}));
}

TEST_F(StudyPlan, EachSeedThatIsDrawnFromHasItsOwnSchedule) {
  for (const char* path : {"'allocationPolicy.policyName': ['Random']", "'workload.sampleFraction': [0.5]"}) {
    EXPECT_THAT(runs_by_schedule(fmt("'runs': 2, 'sweep': {{{}, {}}}", pues, path)),
                ElementsAre(Runs{0, 2}, Runs{1, 3}))
        << path;
  }
}

TEST_F(StudyPlan, SettingsThatTheHashLeavesOutStillSeparateSchedules) {
  EXPECT_THAT(runs_by_schedule(fmt("'sweep': {{{}, 'checkpointModel.checkpointIntervalScaling': [1, 2]}}", pues)),
              ElementsAre(Runs{0, 2}, Runs{1, 3}));
}

TEST_F(StudyPlan, RunsOfOneReplayAreNeighbours) {
  write_topology("'cpuPowerModel': {'modelType': 'linear', 'idlePower': 10, 'maxPower': 90}");
  const Runs runs =
      runs_by_schedule(fmt("'sweep': {{{}, 'topology.clusters[0].hosts[0].cpuPowerModel.idlePower': [1, 2]}}", pues))
          .at(0);
  ASSERT_EQ(runs.size(), 4);
  EXPECT_THAT((std::vector{Runs{runs[0], runs[1]}, Runs{runs[2], runs[3]}}),
              UnorderedElementsAre(Runs{0, 2}, Runs{1, 3}));
}

TEST_F(StudyPlan, ShardsAreEvenAndCoverThePlanOnce) {
  const std::vector<PlannedRun> plan(11);
  for (std::size_t count = 1; count <= 13; ++count) {
    const PlannedRun* next = plan.data();
    for (std::size_t index = 0; index < count; ++index) {
      const std::span<const PlannedRun> part = Shard{index, count}.of(plan);
      EXPECT_EQ(part.data(), next);
      EXPECT_LE(part.size() - (plan.size() / count), 1);
      next += part.size();
    }
    EXPECT_EQ(next, plan.data() + plan.size());
  }
}

TEST_F(StudyPlan, ProgressRisesOnceFromZeroToOneAndSummariesNeedNoFolder) {
  source.output_folder = scratch.path() / "output";
  const Experiment& study = load(fmt("'sweep': {{{}, {}}}", pues, counts));
  ThreadPool several(3);
  std::vector<double> shares;
  const std::vector<RunSummary> summaries = summarise_experiment(
      study, several, {.warnings = *heard, .progress = [&](double done) { shares.push_back(done); }});
  EXPECT_TRUE(std::ranges::is_sorted(shares));
  EXPECT_LT(shares.front(), 0.5);
  EXPECT_NEAR(shares.back(), 1, 1e-9);
  EXPECT_EQ(summaries.at(3)["hosts"], 2);
  EXPECT_EQ(summaries[3]["grid_energy_kwh"], 2 * summaries[1]["grid_energy_kwh"].value());
  EXPECT_FALSE(exists(*source.output_folder));
}

TEST_F(StudyPlan, ATraceThatChangesAfterItWasReadIsRefused) {
  write("carbon.csv", "timestamp,carbon_intensity\n2024-01-01 00:00,100\n");
  write_topology("", "'powerSource': {'carbonTracePath': 'carbon.csv'}");
  const Experiment& study = load();
  const auto plan = [&] { static_cast<void>(plan_study(study, 0, true, pool, {*heard})); };
  EXPECT_EQ(refusal_of(plan), "accepted");
  write("carbon.csv", "timestamp,carbon_intensity\n2024-01-01 00:00,1000\n");
  EXPECT_THAT(refusal_of(plan), HasSubstr("carbon.csv: changed while it was being read"));
}

TEST(StudyJournal, AFileHasTheFingerprintOfItsBytesWhereverItEnds) {
  const Scratch scratch;
  for (const std::size_t blocks : {1U, 2U}) {
    for (std::size_t tail = 0; tail < 600; tail += 7) {
      std::string bytes((blocks << 16U) + tail, ' ');
      for (std::size_t index = 0; index < bytes.size(); ++index) bytes[index] = static_cast<char>(index % 251);
      EXPECT_EQ(fingerprint_of_file(scratch.write("file", bytes)).text(), fingerprint_of(bytes).text()) << bytes.size();
    }
  }
}

TEST(StudyJournal, ASeriesOfTextsHasTheFingerprintsOfEachAlone) {
  FingerprintSeries series;
  for (const std::size_t blocks : {2U, 0U, 1U, 3U, 1U}) {
    for (std::size_t tail = 1; tail < 400; tail += 21) {
      std::string bytes((blocks << 16U) + tail, 'x');
      if (tail % 4 != 0) bytes[bytes.size() * (tail % 4) / 4] = 'y';
      EXPECT_EQ(series.next(bytes).text(), fingerprint_of(bytes).text()) << bytes.size();
    }
  }
}

// Four runs share the first schedule and the fifth has its own, so the four are about half of the work.
TEST_F(StudyPlan, ProgressBeginsAtZeroAndCountsASharedScheduleOnce) {
  load(fmt("'sweep': {{{}, 'topology.clusters[0].powerSource.pue': [1, 2, 3, 4]}}", counts));
  std::vector<PlannedRun> runs = plan_runs(*experiment, pool, {});
  runs.resize(5);
  std::vector<double> reports;
  std::vector<double> before_runs_end;
  Warnings none;
  simulate_runs(*experiment, runs, {}, pool, {none, [&](double done) { reports.push_back(done); }},
                [&](std::size_t, const RunResult&) { before_runs_end.push_back(reports.back()); });
  EXPECT_EQ(reports.front(), 0);
  EXPECT_TRUE(std::ranges::is_sorted(reports));
  EXPECT_NEAR(reports.back(), 1, 1e-9);
  EXPECT_LT(before_runs_end[3], 0.55);
}

// A column that was put among these, or renamed, would change the fingerprint of every stored study.
TEST(StudyJournal, KeepsTheOriginalColumnsFirst) {
  std::vector<std::string> names;
  for (const SummaryColumn& column : summary_columns().first(original_summary_columns)) names.emplace_back(column.name);
  EXPECT_EQ(join(names, " "),
            "hosts cores tasks_total tasks_completed tasks_terminated tasks_late task_failures makespan_s wait_mean_s "
            "wait_p50_s wait_p95_s wait_p99_s wait_max_s delay_mean_s delay_p95_s bounded_slowdown_mean "
            "work_lost_share cpu_utilization_mean host_energy_kwh grid_energy_kwh battery_charge_left_kwh "
            "peak_power_kw carbon_operational_kg carbon_embodied_kg carbon_total_kg recorded_wait_mean_s "
            "recorded_wait_p95_s energy_cost demand_cost total_cost host_boots host_off_share");
}

TEST(StudyJournal, KeepsEveryBitAndReadsNoPartOfALine) {
  RunSummary summary{.tasks_unplaceable = 2};
  const auto set = [&](std::string_view name, double value) {
    const auto column = std::ranges::find(summary_columns(), name, &SummaryColumn::name);
    summary.figures.at(static_cast<std::size_t>(column - summary_columns().begin())) = value;
  };
  set("hosts", 0x1p53 - 1);
  set("makespan_s", 0.1 + 0.2);
  set("wait_mean_s", 5e-324);
  set("wait_max_s", 1.2345678901234567e20);
  set("total_cost", -7);
  const RunResult result{.summary = summary, .warnings = {{"kind", "two\nlines, \"quoted\" // é"}}};
  const RunRecord record{result, 3, INT64_MIN, fingerprint_of("settings"), TableSizes{1, 0, 3, 4, 5, 6}};
  const std::string line = journal_line(record);
  std::string text = journal_heading() + "\n";
  for (std::size_t size = 0; size <= line.size(); ++size) text += line.substr(0, size) + "\n";
  const Scratch scratch;
  std::vector<RunRecord> records;
  read_journal(scratch.write("journal", text), [&](RunRecord read) { records.push_back(std::move(read)); });
  ASSERT_EQ(records.size(), 1);
  EXPECT_TRUE(records[0] == record);
}

}  // namespace
}  // namespace rackcast::testing

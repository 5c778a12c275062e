#include "study/run.hpp"

#include <algorithm>
#include <mutex>
#include <set>

#include "base/text.hpp"
#include "io/files/safe_file.hpp"
#include "store/results_lock.hpp"
#include "study/overview.hpp"
#include "study/planned_runs.hpp"
#include "study/report.hpp"
#include "study/study.hpp"
#include "study/study_tails.hpp"

namespace rackcast {
namespace {

// Simulates runs of a study whose folder is locked, and records them.
struct StudyRecorder {
  const Experiment& experiment;
  const Study& study;
  ThreadPool& pool;
  const Reporter& reporter;
  bool are_asked_for = false;  // See `RunRecord::was_asked_for`.

  // Adds each run to the shard's journal and to `records` once its tables are in place. On entry, `records` has the
  // runs of that journal.
  void simulate(std::span<const PlannedRun> runs, const RunOutputs& outputs, std::size_t shard,
                RunRecords& records) const {
    const std::filesystem::path file = study.layout.journal(study.key, shard);
    // A journal without a readable record has nothing to keep, and its heading may be what is wrong with it.
    if (records.empty()) write_file(file, journal_heading() + "\n");
    LineLog journal(file);
    std::mutex mutex;
    simulate_runs(experiment, runs, outputs, pool, reporter, [&](std::size_t run, RunResult result) {
      const std::size_t scenario = study.grid.scenario_of(run);
      RunRecord record{std::move(result)};
      record.scenario = static_cast<std::int64_t>(scenario);
      record.seed = study.grid.seed_of(run);
      record.inputs = study.scenario_inputs[scenario];
      if (outputs.tables) record.tables = table_sizes_in(study.grid.folder_of(run, study.folder()));
      std::unique_lock lock(mutex);
      RunRecord& known = records[run];
      lock.unlock();
      if (!record.tables) record.tables = known.tables;
      if (record.charts.empty()) record.charts = known.charts;
      record.was_asked_for = are_asked_for || known.was_asked_for;
      if (record != known) journal.append(journal_line(record));
      known = std::move(record);
    });
    journal.finish();
  }

  // Which runs the report recommends is known only from the summary, so most of them must be simulated again. A policy
  // from Python is left alone, since it might decide otherwise the second time.
  void add_charts_of_featured_runs(const StudyResults& results, RunRecords& records) const {
    const std::vector<std::size_t> featured = featured_runs_of(results.summary);
    std::vector<PlannedRun> runs;
    std::ranges::copy_if(study.plan, std::back_inserter(runs), [&](PlannedRun planned) {
      return std::ranges::contains(featured, planned.run) && records.at(planned.run).charts.empty() &&
             experiment.supplied_policy(study.grid.scenario_of(planned.run)) == nullptr;
    });
    if (runs.empty()) return;
    const Reporter quiet{.warnings = reporter.warnings, .stop = reporter.stop};
    StudyRecorder{experiment, study, pool, quiet}.simulate(runs, {.wants_charts = [](std::size_t) { return true; }},
                                                           /*shard=*/0, records);
  }
};

// Joins the study that the folder holds if that has the same inputs, however it was divided into shards.
RunOutcome run_chosen_scenarios(const Experiment& experiment, const RunOptions& options, ThreadPool& pool,
                                const Reporter& reporter) {
  const std::set<std::size_t> chosen(options.scenarios.begin(), options.scenarios.end());
  if (*chosen.rbegin() >= experiment.scenario_count()) {
    throw InputError(Place{experiment.file().string()}, fmt("--scenario is {}; it must be from 0 to {}",
                                                            *chosen.rbegin(), experiment.scenario_count() - 1));
  }
  Study study = plan_study(experiment, 0, !options.is_summary_only, pool, reporter);
  if (const auto stored = read_manifest(study.layout); stored && stored->key.inputs == study.key.inputs) {
    study.key = stored->key;
  }
  const ResultsLock lock(study, std::nullopt, reporter);
  RunOutputs outputs{.tables = !options.is_summary_only};
  if (options.writes_report) outputs.wants_charts = [](std::size_t) { return true; };
  RunOutcome outcome{.has_moved_results = lock.has_moved_results()};
  RunWarningTally tally;
  for (std::size_t shard = 0; shard < std::min(study.key.journals(), study.grid.size()); ++shard) {
    std::vector<PlannedRun> runs;
    std::ranges::copy_if(study.runs_of_shard(shard), std::back_inserter(runs),
                         [&](PlannedRun planned) { return chosen.contains(study.grid.scenario_of(planned.run)); });
    if (runs.empty()) continue;
    RunRecords records;
    add_journal_records(records, study.layout, study, shard);
    StudyRecorder{experiment, study, pool, reporter, true}.simulate(runs, outputs, shard, records);
    for (const PlannedRun planned : runs) tally.add(planned.run, records.at(planned.run).warnings);
    outcome.simulated += runs.size();
  }
  for (const std::string& warning : tally.warnings(study.grid)) reporter.warnings.add(warning);
  std::error_code is_absent;
  outcome.has_written_report = options.writes_report && exists(study.layout.summary_parquet(), is_absent);
  if (outcome.has_written_report) rewrite_locked_report(study.layout, {.first_scenarios = options.scenarios}, reporter);
  return outcome;
}

// If a scenario draws nothing, the plan has its first two seeds as neighbours with one schedule.
std::size_t count_scenarios_without_chance(const Experiment& experiment, const Study& study) {
  std::size_t count = 0;
  for (std::size_t index = 1; index < study.plan.size(); ++index) {
    const PlannedRun second = study.plan[index];
    const PlannedRun first = study.plan[index - 1];
    const bool is_shared =
        second.run % study.grid.seeds == 1 && first.run + 1 == second.run && first.schedule == second.schedule;
    if (is_shared && experiment.supplied_policy(study.grid.scenario_of(second.run)) == nullptr) ++count;
  }
  return count;
}

}  // namespace

RunOutcome run_experiment(const Experiment& experiment, const RunOptions& options, ThreadPool& pool,
                          const Reporter& reporter) {
  if (options.shard || options.resumes) refuse_unnamed(experiment, options.shard ? "--shard" : "--resume");
  if (!options.scenarios.empty()) return run_chosen_scenarios(experiment, options, pool, reporter);
  if (!options.is_summary_only) warn_of_huge_output(experiment, reporter.warnings);
  const Study study =
      plan_study(experiment, options.shard ? options.shard->count : 0, !options.is_summary_only, pool, reporter);
  const ResultsLock lock(study, options.shard.transform([](Shard shard) { return shard.index; }), reporter);
  FinishedStudy finished{.layout = study.layout, .manifest = study, .write_tracker = study.write_tracker};
  const std::size_t shard = options.shard.value_or(Shard{}).index;
  add_journal_records(finished.records, finished.layout, finished.manifest, shard);

  const std::span<const PlannedRun> own = study.runs_of_shard(shard);
  const std::vector<PlannedRun> runs =
      options.resumes ? study.missing_runs(shard, finished.records) : std::vector(own.begin(), own.end());
  const StudyRecorder recorder{experiment, study, pool, reporter};
  RunOutputs outputs{.tables = study.key.writes_tables};
  if (options.writes_report) outputs.wants_charts = [&](std::size_t run) { return gets_charts(study.grid, run); };
  recorder.simulate(runs, outputs, shard, finished.records);
  RunOutcome outcome{
      .simulated = runs.size(), .skipped = own.size() - runs.size(), .has_moved_results = lock.has_moved_results()};
  if (options.shard) return outcome;
  outcome.scenarios_without_chance = count_scenarios_without_chance(experiment, study);
  finished.labels = study.label_runs();
  finished.tails = study.find_tails();
  if (options.writes_report) {
    finished.write_report = [&](const StudyResults& results, const RunGrid& grid, RunRecords& records,
                                Warnings& warnings) {
      recorder.add_charts_of_featured_runs(results, records);
      write_study_report(results, grid, records, warnings);
    };
  }
  outcome.results = write_study_files(std::move(finished), reporter);
  return outcome;
}

std::vector<RunSummary> summarise_experiment(const Experiment& experiment, ThreadPool& pool, const Reporter& reporter) {
  const RunGrid grid = run_grid_of(experiment);
  std::vector<RunSummary> summaries(grid.size());
  RunWarningTally tally;
  std::mutex mutex;
  simulate_runs(experiment, plan_runs(experiment, pool, reporter.stop), {}, pool, reporter,
                [&](std::size_t run, const RunResult& result) {
                  const std::scoped_lock lock(mutex);
                  summaries[run] = result.summary;
                  tally.add(run, result.warnings);
                });
  for (std::string& warning : tally.warnings(grid)) reporter.warnings.add(std::move(warning));
  if (experiment.horizon()) {
    std::vector<RunSummary*> runs(summaries.size());
    std::ranges::transform(summaries, runs.begin(), [](RunSummary& summary) { return &summary; });
    for (const std::string& warning : add_tails(tails_of(experiment, pool), runs)) reporter.warnings.add(warning);
  }
  return summaries;
}

}  // namespace rackcast

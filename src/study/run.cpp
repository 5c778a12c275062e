#include "study/run.hpp"

#include <mutex>

#include "io/files/safe_file.hpp"
#include "store/results_lock.hpp"
#include "study/overview.hpp"
#include "study/planned_runs.hpp"
#include "study/report.hpp"
#include "study/study.hpp"

namespace rackcast {
namespace {

// Simulates runs, and adds each to the journal and to `records` once its tables are in place.
void simulate_and_record(const Experiment& experiment, const Study& study, std::span<const PlannedRun> runs,
                         const std::filesystem::path& file, bool makes_charts, RunRecords& records, ThreadPool& pool,
                         const Reporter& reporter) {
  // A journal without a readable record has nothing to keep, and its heading may be what is wrong with it.
  if (records.empty()) write_file(file, journal_heading() + "\n");
  LineLog journal(file);
  std::mutex mutex;
  const RunOutputs outputs{.tables = study.key.writes_tables, .charts = makes_charts};
  simulate_runs(experiment, runs, outputs, pool, reporter, [&](std::size_t run, RunResult result) {
    const std::size_t scenario = study.grid.scenario_of(run);
    RunRecord record{.scenario = static_cast<std::int64_t>(scenario),
                     .seed = study.grid.seed_of(run),
                     .inputs = study.scenario_inputs[scenario],
                     .summary = std::move(result.summary),
                     .warnings = std::move(result.warnings),
                     .charts = std::move(result.charts)};
    if (study.key.writes_tables) record.tables = table_sizes_in(study.grid.folder_of(run, study.folder()));
    std::unique_lock lock(mutex);
    RunRecord& known = records[run];
    lock.unlock();
    if (!record.tables) record.tables = known.tables;
    if (record.charts.empty()) record.charts = known.charts;
    if (record != known) journal.append(journal_line(record));
    known = std::move(record);
  });
  journal.finish();
}

}  // namespace

RunOutcome run_experiment(const Experiment& experiment, const RunOptions& options, ThreadPool& pool,
                          const Reporter& reporter) {
  if (options.shard || options.resumes) refuse_unnamed(experiment, options.shard ? "--shard" : "--resume");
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
  simulate_and_record(experiment, study, runs, finished.layout.journal(study.key, shard), options.writes_report,
                      finished.records, pool, reporter);
  RunOutcome outcome{
      .simulated = runs.size(), .skipped = own.size() - runs.size(), .has_moved_results = lock.has_moved_results()};
  if (options.shard) return outcome;
  finished.labels = study.label_runs();
  if (options.writes_report) finished.write_report = write_study_report;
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
  return summaries;
}

}  // namespace rackcast

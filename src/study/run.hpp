#pragma once

#include <optional>
#include <vector>

#include "base/reporter.hpp"
#include "base/thread_pool.hpp"
#include "config/experiment.hpp"
#include "results/summary.hpp"
#include "store/study_files.hpp"
#include "study/plan.hpp"

namespace rackcast {

struct RunOptions {
  bool is_summary_only = false;
  bool resumes = false;
  std::optional<Shard> shard;
  bool writes_report = true;
  std::vector<std::size_t> scenarios;  // If there are any, only these are simulated, and the summary stays as it is.
};

struct RunOutcome {
  std::size_t simulated = 0;
  std::size_t skipped = 0;                   // Runs that had finished earlier.
  bool has_moved_results = false;            // Whether results of other inputs were moved to `previous`.
  bool has_written_report = false;           // For chosen scenarios: whether the folder held a finished study.
  std::size_t scenarios_without_chance = 0;  // Those whose seeds, if there are several, all give the same run.
  std::optional<StudyResults> results;       // A shard leaves the results to `gather_study`.
};

// Simulates the runs of an experiment and writes its results.
RunOutcome run_experiment(const Experiment& experiment, const RunOptions& options, ThreadPool& pool,
                          const Reporter& reporter);

// The figures of every run, in order of scenario and seed. It writes nothing. Unless the experiment has a `horizon`,
// each run is charged until its own end.
[[nodiscard]] std::vector<RunSummary> summarise_experiment(const Experiment& experiment, ThreadPool& pool,
                                                           const Reporter& reporter);

}  // namespace rackcast

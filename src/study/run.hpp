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
};

struct RunOutcome {
  std::size_t simulated = 0;
  std::size_t skipped = 0;              // Runs that had finished earlier.
  bool has_moved_results = false;       // Whether results of other inputs were moved to `previous`.
  std::optional<StudyResults> results;  // A shard leaves the results to `gather_study`.
};

// Simulates the runs of an experiment and writes its results.
RunOutcome run_experiment(const Experiment& experiment, const RunOptions& options, ThreadPool& pool,
                          const Reporter& reporter);

// The figures of every run, in order of scenario and seed. It writes nothing.
[[nodiscard]] std::vector<RunSummary> summarise_experiment(const Experiment& experiment, ThreadPool& pool,
                                                           const Reporter& reporter);

}  // namespace rackcast

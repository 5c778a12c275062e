#pragma once

#include <span>

#include "config/experiment.hpp"
#include "study/plan.hpp"
#include "study/shared_runs.hpp"

namespace rackcast {

// What runs make besides their summaries.
struct RunOutputs {
  bool tables = false;
  bool charts = false;  // Only some runs get charts; see `gets_charts`.
};

// Simulates some runs of a plan, on all threads and with a bounded number of them in memory. The listener gets the
// number of each run. A refusal names the experiment's file and the run.
void simulate_runs(const Experiment& experiment, std::span<const PlannedRun> runs, RunOutputs outputs, ThreadPool& pool,
                   const Reporter& reporter, const RunListener& on_finished);

}  // namespace rackcast

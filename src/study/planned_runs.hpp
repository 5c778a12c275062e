#pragma once

#include <span>

#include "load/experiment.hpp"
#include "study/plan.hpp"
#include "study/shared_runs.hpp"

namespace rackcast {

// Simulates some runs of a plan, on all threads and with a bounded number of them in memory. The listener gets the
// number of each run. A refusal names the experiment's file and the run.
void simulate_runs(const Experiment& experiment, std::span<const PlannedRun> runs, bool writes_tables, ThreadPool& pool,
                   const Sinks& sinks, const RunListener& on_finished);

}  // namespace rackcast

#pragma once

#include <cstddef>
#include <functional>
#include <span>

#include "config/experiment.hpp"
#include "study/plan.hpp"
#include "study/shared_runs.hpp"

namespace rackcast {

// What runs make besides their summaries.
struct RunOutputs {
  bool tables = false;
  std::function<bool(std::size_t run)> wants_charts;  // If this is empty, no run does.
};

// Simulates some runs of a plan, on all threads and with a bounded number of them in memory. The listener gets the
// number of each run. A refusal names the experiment's file and the run.
void simulate_runs(const Experiment& experiment, std::span<const PlannedRun> runs, const RunOutputs& outputs,
                   ThreadPool& pool, const Reporter& reporter, const RunListener& on_finished);

}  // namespace rackcast

#pragma once

#include <vector>

#include "base/sinks.hpp"
#include "base/thread_pool.hpp"
#include "load/experiment.hpp"
#include "results/summary.hpp"

namespace rackcast {

struct RunOptions {
  bool is_summary_only = false;
};

// Simulates every run of an experiment and writes its results. The summaries are in order of scenario and seed.
std::vector<RunSummary> run_experiment(const Experiment& experiment, const RunOptions& options, ThreadPool& pool,
                                       const Sinks& sinks);

}  // namespace rackcast

#pragma once

#include <functional>
#include <stop_token>
#include <vector>

#include "config/experiment.hpp"
#include "store/run_grid.hpp"

namespace rackcast {

[[nodiscard]] RunGrid run_grid_of(const Experiment& experiment);

// Hears, from any thread, of each scenario once. It gets the scenario's index, and the scenario with all its tasks.
using ScenarioListener = std::function<void(std::size_t, const Scenario&)>;

// Orders all runs so that the runs of one schedule are neighbours, and among them the runs of one replay. The order
// depends on the experiment alone, so every process finds the same plan.
[[nodiscard]] std::vector<PlannedRun> plan_runs(const Experiment& experiment, ThreadPool& pool,
                                                const std::stop_token& stop, const ScenarioListener& on_built = {});

}  // namespace rackcast

#pragma once

#include <filesystem>

#include "config/experiment.hpp"
#include "results/summary_table.hpp"

namespace rackcast {

// The columns of the summary that say which run a row is; see `add_figures`.
[[nodiscard]] SummaryTable label_runs(const Experiment& experiment);

// Writes trackr.json, which lists each scenario with all its settings.
void write_tracker(const Experiment& experiment, const std::filesystem::path& file, ThreadPool& pool);

}  // namespace rackcast

#pragma once

#include <vector>

#include "cli/command.hpp"
#include "climate/history/history.hpp"
#include "climate/metrics/options.hpp"

namespace rackcast::cli {

// What `metrics` and `forecast` share: --processors, --nodes, --tasks, --processors-per-node, --cf, --pue, --sim,
// --post, --run and --expid.
[[nodiscard]] std::vector<Option> shared_metrics_options();

// Each reads the shared options, and those of `metrics` alone where they are given.
[[nodiscard]] MetricsOptions metrics_options_of(const Arguments& arguments);
[[nodiscard]] HistoryOptions history_options_of(const Arguments& arguments);

}  // namespace rackcast::cli

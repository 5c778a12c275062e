#pragma once

#include <filesystem>
#include <optional>

#include "base/reporter.hpp"
#include "base/thread_pool.hpp"
#include "model/scenario.hpp"
#include "results/summary.hpp"

namespace rackcast::testing {

// Simulates one scenario, and writes the tables that it exports into `folder`, if one is given.
RunSummary simulate(const Scenario& scenario, const std::optional<std::filesystem::path>& folder, ThreadPool& pool,
                    const Reporter& reporter);

}  // namespace rackcast::testing

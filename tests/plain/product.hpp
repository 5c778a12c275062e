#pragma once

#include <cstddef>
#include <filesystem>

#include "model/scenario.hpp"
#include "plain/cells.hpp"
#include "results/summary.hpp"

namespace rackcast::testing::plain {

// Runs rackcast itself. An empty `folder` writes no table.
RunSummary run_product(const Scenario& scenario, const std::filesystem::path& folder, std::size_t threads = 1);

// Runs it with all tables exported, and reads them back.
[[nodiscard]] Outcome product_outcome(const Scenario& scenario);

}  // namespace rackcast::testing::plain

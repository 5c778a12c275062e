#pragma once

#include <cstddef>
#include <optional>

#include "model/scenario.hpp"
#include "plain/cells.hpp"

// A second simulator, written to be read beside the model and not to be fast. It steps every fragment, scans every
// host and keeps every instant. It shares only its inputs and the stream of outages with the product.
namespace rackcast::testing::plain {

// All columns of all tables, and the summary. Empty if the run has not ended within `max_stretches`.
[[nodiscard]] std::optional<Outcome> simulate_plainly(const Scenario& scenario, std::size_t max_stretches = 5000);

}  // namespace rackcast::testing::plain

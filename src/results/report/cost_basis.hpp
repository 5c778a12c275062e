#pragma once

#include <string>

#include "model/scenario.hpp"

namespace rackcast {

// What a run's cost of ownership rests on, as the JSON object that web/types.d.ts calls CostBasis. The journal keeps
// it, because a report is also made where the inputs are not at hand. It is empty if the run has no such cost.
[[nodiscard]] std::string cost_basis_of(const Scenario& scenario);

}  // namespace rackcast

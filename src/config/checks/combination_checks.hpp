#pragma once

#include <stop_token>

#include "config/checks/checked_variants.hpp"
#include "config/sweep/labels.hpp"
#include "config/sweep/scenario_space.hpp"

namespace rackcast {

// Checks how the parts of each scenario fit together.
void check_combinations(const ScenarioSpace& space, const CheckedVariants& variants, const PartLabels& labels,
                        const TraceCatalog& traces, Findings& findings, const std::stop_token& stop);

}  // namespace rackcast

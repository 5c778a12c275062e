#pragma once

#include <set>
#include <span>

#include "config/checks/checked_variants.hpp"
#include "config/sweep/scenario_space.hpp"

namespace rackcast {

// Refuses a path that leads nowhere, and warns of one that has no effect. There is an outcome for each path.
void check_swept_paths(std::span<const SweptPath> paths, std::span<const PatchOutcome> outcomes,
                       const std::set<TopologyFacts>& topologies, const Variants<PolicyVariant>& policies,
                       Findings& findings);

// Warns where the sweep overwrites all that two entries of a list differ in. Call it only if nothing was refused.
void warn_of_merged_entries(const ScenarioSpace& space, const TraceCatalog& traces, Findings& findings);

}  // namespace rackcast

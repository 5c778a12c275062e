#pragma once

#include <span>

#include "load/settings/checked_variants.hpp"
#include "load/settings/sweep.hpp"

namespace rackcast {

// Refuses a path that leads nowhere, and warns of one that has no effect. There is an outcome for each path.
void check_swept_paths(std::span<const SweptPath> paths, std::span<const PatchOutcome> outcomes,
                       const CheckedVariants& variants, Findings& findings);

}  // namespace rackcast

#pragma once

#include "climate/forecast/plan.hpp"

namespace rackcast {

// Adds what WRAPPERS says to a plan whose sections are complete.
void plan_wrappers(SubmissionPlan& plan, const Configuration& configuration, const MetricsOptions& options,
                   const Reporter& reporter);

}  // namespace rackcast

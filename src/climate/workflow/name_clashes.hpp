#pragma once

#include "climate/workflow/workflow.hpp"

namespace rackcast {

// Refuses two jobs with one name, as chunk 1 of `SIM` and a member's `1_SIM` have: a history knows a job by its name.
void refuse_name_clash(const Workflow& workflow, const Configuration& configuration);

}  // namespace rackcast

#pragma once

#include "config/schema/findings.hpp"
#include "config/schema/schema.hpp"
#include "model/power_budget.hpp"

// The checks of a topology's GPU caps and power budgets. Both take verified settings.
namespace rackcast {

// Returns false if the host has a `gpuPowerCap` that is refused.
bool check_gpu_power_cap(const Fields& host, const KeyPath& host_path, Findings& findings);

// Refuses a budget that never leaves a task any power. `idle_w` is that of all hosts of the site, before its `pue`.
void check_power_budget(const Fields& source, const KeyPath& source_path, const PowerBudget& budget, double idle_w,
                        Findings& findings);

}  // namespace rackcast

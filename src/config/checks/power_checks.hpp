#pragma once

#include "config/build/trace_catalog.hpp"
#include "config/schema/findings.hpp"
#include "config/schema/schema.hpp"
#include "model/power_budget.hpp"

// The checks of a topology's GPU caps, plants and power budgets. All take verified settings.
namespace rackcast {

// Returns false if the host has a `gpuPowerCap` that is refused.
bool check_gpu_power_cap(const Fields& host, const KeyPath& host_path, Findings& findings);

// Warns if a `startTime` moves a year of weather to other seasons.
void check_season_of_plant(const Fields& fields, const KeyPath& path, const TraceCatalog& traces, Findings& findings);

// Refuses a budget that never leaves a task any power. `idle_w` is that of all hosts of the site, before its `pue`.
void check_power_budget(const Fields& source, const KeyPath& source_path, const PowerBudget& budget, double idle_w,
                        Findings& findings);

}  // namespace rackcast

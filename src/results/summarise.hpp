#pragma once

#include <span>

#include "engine/schedule.hpp"
#include "grid/grid.hpp"
#include "model/scenario.hpp"
#include "replay/replay.hpp"
#include "results/summary.hpp"

namespace rackcast {

// The figures that the schedule alone decides, and which runs that share it have in common.
[[nodiscard]] RunSummary summarise_schedule(const Schedule& schedule, const Topology& topology);

// Adds the figures of work, energy, carbon and cost.
void summarise_replay(RunSummary& summary, const Scenario& scenario, const Replay& replay,
                      std::span<const SiteSupply> sites, Millis end);

}  // namespace rackcast

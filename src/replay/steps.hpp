#pragma once

#include <memory>
#include <span>

#include "model/shared_steps.hpp"
#include "replay/host_replay.hpp"

namespace rackcast {

// The exact power of some hosts together. The result borrows the schedule and the topology, and replays nothing until
// it is asked for steps.
[[nodiscard]] std::shared_ptr<const SharedSteps> shared_steps_of(
    const Schedule& schedule, const std::shared_ptr<const AttemptsByHost>& attempts_by_host, const Topology& topology,
    HostRange hosts);

// The groups that make up a range of hosts, which splits none.
[[nodiscard]] std::span<const HostGroup> groups_in(const Topology& topology, HostRange hosts);

}  // namespace rackcast

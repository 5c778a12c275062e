#pragma once

#include <vector>

#include "replay/host_replay.hpp"

namespace rackcast {

// The exact power of some hosts together in [from, to): a step at `from`, and one for each change after it.
[[nodiscard]] std::vector<PowerStep> power_steps(const Schedule& schedule, const AttemptsByHost& attempts_by_host,
                                                 const Topology& topology, HostRange hosts, Millis from, Millis to);

// The groups that make up a range of hosts, which splits none.
[[nodiscard]] std::span<const HostGroup> groups_in(const Topology& topology, HostRange hosts);

}  // namespace rackcast

#pragma once

#include <span>
#include <string_view>

#include "base/time.hpp"
#include "config/schema/findings.hpp"
#include "config/schema/schema.hpp"
#include "model/topology.hpp"

namespace rackcast {

// Checks how the entries of a verified `slurm` policy fit together. False if it is refused.
[[nodiscard]] bool check_slurm_entries(const Fields& policy, const KeyPath& path, Findings& findings);

// Refuses each date that seems to be in another unit, for a workload whose trace begins at `time_zero`.
void check_slurm_dates(const Fields& policy, const KeyPath& path, Millis time_zero, Findings& findings);

// Refuses each name of hosts that a topology, which messages call `label`, does not have. Warns of hosts
// that are in no partition.
void check_slurm_hosts(const Fields& policy, const KeyPath& path, std::span<const HostEntry> entries,
                       std::string_view label, Findings& findings);

}  // namespace rackcast

#pragma once

#include "twin/site/conf_lines.hpp"

// What the settings of slurm.conf become in the policy `slurm`. A key that slurm.conf lacks is left to its default.
namespace rackcast {

// The keys `type`, `priority` and `backfill`, from the settings of the whole site.
[[nodiscard]] Json policy_of_settings(const ConfKeys& site, NotModelled& not_modelled);

// The keys of a partition, other than `name` and `hosts`.
[[nodiscard]] std::vector<JsonMember> partition_settings(const ConfKeys& partition, const ConfKeys& site,
                                                         NotModelled& not_modelled);

}  // namespace rackcast

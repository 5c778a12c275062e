#pragma once

#include <string_view>

#include "base/reporter.hpp"
#include "climate/workflow/placeholders.hpp"
#include "io/json/yaml.hpp"

// Autosubmit replaces `%CURRENT_X%` for each job as it submits it, with the key X of the job's section or, failing
// that, of its platform. So `PROCESSORS: "%CURRENT_PROCESSORS_PER_NODE%"` asks for one full node wherever the job runs.
namespace rackcast {

// Whether a value at or below `node` holds a `%CURRENT_X%`.
[[nodiscard]] bool holds_job_placeholder(const YamlNode& node);

// Replaces those placeholders in every section. `node_size`, if it is set, wins over each PROCESSORS_PER_NODE.
void replace_job_placeholders(YamlNode& root, const YamlNode& node_size, Substitution& substitution);

// Unsets each resource or limit whose `%CURRENT_X%` found no X, with a warning. The size of the model's jobs decides
// the figures, so there the placeholder stays, and whoever reads it refuses it.
void unset_unfilled_requests(YamlNode& root, std::string_view sim_section, Warnings& warnings);

}  // namespace rackcast

#pragma once

#include <string_view>
#include <vector>

#include "base/reporter.hpp"
#include "climate/workflow/configuration.hpp"

namespace rackcast {

// The top-level maps that a workflow or a forecast reads.
[[nodiscard]] std::vector<std::string_view> known_maps();
// Whether that map holds a map for each section, platform or wrapper.
[[nodiscard]] bool holds_named_maps(std::string_view map);
// The keys that are read in a top-level map, or in each of its named maps.
[[nodiscard]] std::vector<std::string_view> known_keys_of(std::string_view map);
// The keys with which a section asks for resources and limits, as opposed to the keys that define the graph.
[[nodiscard]] std::vector<std::string_view> request_keys();

// Refuses the keys that leave the graph as it is, but would change a forecast in a way that it does not model.
void refuse_unmodelled_keys(const Configuration& configuration);

// Other keys are a project's own, so only one that is nearly a known and absent key gets a warning: Autosubmit
// ignores it too. If Autosubmit does not run without the known key, the slip is refused.
void warn_of_misspelt_keys(const Configuration& configuration, Warnings& warnings);

// Autosubmit does not run a job on a platform that PLATFORMS lacks, and a slip in the name would lose the node size and
// the limits. A configuration without any PLATFORMS passes, since users often keep that file to themselves.
void refuse_undescribed_platform(const Configuration& configuration, std::string_view section);

}  // namespace rackcast

#pragma once

#include <string_view>
#include <vector>

#include "base/sinks.hpp"
#include "climate/workflow/configuration.hpp"

namespace rackcast {

// The top-level maps that a workflow or a forecast reads.
[[nodiscard]] std::vector<std::string_view> known_maps();
// Whether that map holds a map for each section, platform or wrapper.
[[nodiscard]] bool holds_named_maps(std::string_view map);
// The keys that are read in a top-level map, or in each of its named maps.
[[nodiscard]] std::vector<std::string_view> known_keys_of(std::string_view map);
// The keys with which a section asks for resources and limits, as opposed to those that shape the graph.
[[nodiscard]] std::vector<std::string_view> request_keys();

// Refuses the keys that leave the graph as it is, but would change a forecast in a way that it does not model.
void refuse_unmodelled_keys(const Configuration& configuration);

// Other keys are a project's own, so only one that is nearly a known and absent key gets a warning.
void warn_of_misspelt_keys(const Configuration& configuration, Warnings& warnings);

// A platform need not be described, so a slip in its name would lose its node size and limits unseen.
// A name that --set gives is refused.
void warn_of_undescribed_platform(const Configuration& configuration, std::string_view section, Warnings& warnings);

}  // namespace rackcast

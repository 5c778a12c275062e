#pragma once

#include <span>

#include "base/reporter.hpp"
#include "climate/workflow/configuration.hpp"
#include "climate/workflow/placeholders.hpp"
#include "io/json/yaml.hpp"

namespace rackcast {

// The values of --set as one file. The place of each value is its option.
[[nodiscard]] YamlNode file_of_overrides(std::span<const Override> overrides, Warnings& warnings);

// Whether --set gave this value or, for a map, brought it into being.
[[nodiscard]] bool is_from_override(const Setting& setting);

// Refuses each key of `overriding` that cannot do what its user expects, such as a misspelt one. `substitution` is the
// one that made `configuration`, and so knows which values a placeholder has taken.
void check_overrides(const YamlNode& overriding, const Configuration& configuration, const Substitution& substitution);

}  // namespace rackcast

#pragma once

#include "base/reporter.hpp"
#include "climate/workflow/placeholders.hpp"
#include "io/json/yaml.hpp"

namespace rackcast {

// Maps merge key by key; any other value of `upper` replaces that of `lower`.
void merge_over(YamlNode& lower, YamlNode upper);

// Turns each section's `DEPENDENCIES: A B-1`, once it holds no placeholder, into `{A: {}, B-1: {}}`, so that a later
// file adds to it.
void spell_out_dependencies(YamlNode& root, Substitution& budget);

// Replaces each section that has FOR by the sections that it stands for.
void spell_out_loops(YamlNode& root, Substitution& budget, Warnings& warnings);

}  // namespace rackcast

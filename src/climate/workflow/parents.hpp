#pragma once

#include <stop_token>
#include <vector>

#include "climate/workflow/dependencies.hpp"

namespace rackcast {

// The parents of every job of the layout. They may form a cycle.
[[nodiscard]] JobLinks find_parents(const JobLayout& layout, const std::vector<std::vector<Dependency>>& dependencies,
                                    const std::stop_token& stop);

}  // namespace rackcast

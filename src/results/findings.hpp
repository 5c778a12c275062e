#pragma once

#include <span>
#include <string>
#include <vector>

#include "engine/schedule.hpp"
#include "grid/grid.hpp"

namespace rackcast {

// Something that a user should know of a run, and that shows only once it has been simulated.
struct Finding {
  std::string kind;  // Equal for the same cause in several runs, which then need one warning.
  std::string message;
  bool operator==(const Finding&) const = default;
};

[[nodiscard]] std::vector<Finding> findings_of_schedule(const Schedule& schedule, const Topology& topology);
void add_findings_of_grid(std::vector<Finding>& findings, std::span<const SiteSupply> sites, Millis time_zero,
                          Millis end);

}  // namespace rackcast

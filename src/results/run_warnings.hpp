#pragma once

#include <span>
#include <string>
#include <vector>

#include "engine/schedule.hpp"
#include "grid/grid.hpp"
#include "model/scenario.hpp"

namespace rackcast {

// Something that a user should know about a run, and that shows only once the run has been simulated.
struct RunWarning {
  std::string kind;  // Equal for the same cause in several runs, which then need one warning.
  std::string message;
  bool operator==(const RunWarning&) const = default;
};

[[nodiscard]] std::vector<RunWarning> warnings_of_schedule(const Schedule& schedule, const Topology& topology);
void add_warning_of_forecast(std::vector<RunWarning>& warnings, const Scenario& scenario, Millis end);
void add_warnings_of_grid(std::vector<RunWarning>& warnings, std::span<const SiteSupply> sites, Millis time_zero,
                          Millis end);

}  // namespace rackcast

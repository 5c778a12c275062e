#pragma once

#include <stop_token>
#include <vector>

#include "config/sweep/labels.hpp"
#include "config/sweep/scenario_space.hpp"

namespace rackcast {

struct CheckedWorkloads {
  std::vector<LoadedWorkload> loaded;
  bool keeps_equal_fragments = false;
};

// Reads the traces, checks every variant of every part, and then how the parts of each scenario fit together.
[[nodiscard]] CheckedWorkloads check_scenarios(const ScenarioSpace& space, const PartLabels& labels,
                                               TraceCatalog& traces, bool may_lack_workload, Findings& findings,
                                               const std::stop_token& stop);

}  // namespace rackcast

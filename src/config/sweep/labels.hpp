#pragma once

#include <array>
#include <string>
#include <vector>

#include "config/sweep/scenario_space.hpp"

namespace rackcast {

// Short names for the entries of an experiment's lists. No two in one list are equal.
class PartLabels {
 public:
  // Borrows the space and the traces.
  PartLabels(const ScenarioSpace& space, const TraceCatalog& traces, std::string experiment_file);

  [[nodiscard]] std::string in(std::size_t scenario, ScenarioPart part) const;

 private:
  [[nodiscard]] std::string short_label(const Json& settings, ScenarioPart part) const;
  [[nodiscard]] std::vector<std::string> distinct_labels(ScenarioPart part) const;

  const ScenarioSpace& space_;
  const TraceCatalog& traces_;
  std::string experiment_file_;
  std::array<std::vector<std::string>, all_scenario_parts.size()> of_entries_;
};

}  // namespace rackcast

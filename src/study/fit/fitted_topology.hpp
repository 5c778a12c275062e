#pragma once

#include <string>

#include "config/experiment.hpp"
#include "io/json/json.hpp"

namespace rackcast {

// The object that stands for a power model in a topology file.
[[nodiscard]] Json settings_of(const PowerModel& model);

// The text of a topology file like that of the first scenario, in which every host's CPUs have this power model.
[[nodiscard]] std::string topology_with_power_model(const Experiment& experiment, const PowerModel& cpu_power);

}  // namespace rackcast

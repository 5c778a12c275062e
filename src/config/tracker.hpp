#pragma once

#include <cstddef>
#include <string>

#include "config/experiment.hpp"

namespace rackcast {

// The object of one scenario in trackr.json, the file in which OpenDC's users look up the settings of a result.
[[nodiscard]] std::string tracker_entry(const Experiment& experiment, std::size_t scenario);

}  // namespace rackcast

#pragma once

#include <string>

#include "config/experiment.hpp"

namespace rackcast::cli {

// Names the unit, as in "MiB" or "kB (inferred)".
[[nodiscard]] std::string memory_unit_text(MemoryUnit unit, bool is_inferred);

// A line for each workload, with its tasks and the unit of its memory.
[[nodiscard]] std::string workload_lines(const Experiment& experiment);

}  // namespace rackcast::cli

#pragma once

#include <vector>

#include "cli/command.hpp"
#include "config/experiment.hpp"

namespace rackcast::cli {

// EXPERIMENT, then `others`, then --input-root, --strict and --legacy.
[[nodiscard]] std::vector<Option> with_experiment_options(const std::vector<Option>& others = {});
[[nodiscard]] ExperimentSource experiment_source_of(const Arguments& arguments);

inline constexpr Option parallelism_option{"-p,--parallelism", "N",
                                           "Threads; by default the cores that this process may use"};
[[nodiscard]] std::size_t threads_of(const Arguments& arguments);

}  // namespace rackcast::cli

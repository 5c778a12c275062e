#pragma once

#include <cstddef>
#include <string_view>

#include "config/experiment.hpp"
#include "store/planned_study.hpp"
#include "study/plan.hpp"

namespace rackcast {

// The study borrows the experiment and the pool. This refuses an experiment whose traces have changed since it read
// them.
[[nodiscard]] Study plan_study(const Experiment& experiment, std::size_t shards, bool writes_tables, ThreadPool& pool,
                               const Reporter& reporter);

// An experiment without a name gets a new folder each time. `option` is the option or command that needs the same one.
void refuse_unnamed(const Experiment& experiment, std::string_view option);

}  // namespace rackcast

#pragma once

#include "base/thread_pool.hpp"
#include "config/experiment.hpp"
#include "results/tails.hpp"

namespace rackcast {

// What the tails of an experiment's runs depend on. Scenarios with equal idle fleets share one.
[[nodiscard]] StudyTails tails_of(const Experiment& experiment, ThreadPool& pool);

}  // namespace rackcast

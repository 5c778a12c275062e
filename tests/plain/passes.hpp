#pragma once

#include <cstddef>

#include "base/random.hpp"
#include "plain/world.hpp"

namespace rackcast::testing::plain {

// Whether the task could start if all hosts were up and empty.
[[nodiscard]] bool fits_when_empty(const World& world, const FilterPolicy& policy, std::size_t task);
[[nodiscard]] bool fits_when_empty(const World& world, const BatchPolicy& policy, std::size_t task);

// Time zero or earlier for a task that is never held.
[[nodiscard]] Millis latest_start(const Task& task);

void run_filter_pass(World& world, const FilterPolicy& policy, SplitMix64& draw);
void run_batch_pass(World& world, const BatchPolicy& policy);

}  // namespace rackcast::testing::plain

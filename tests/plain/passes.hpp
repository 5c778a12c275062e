#pragma once

#include <cstddef>

#include "base/random.hpp"
#include "plain/world.hpp"

namespace rackcast::testing::plain {

// The hosts on which the task would have room if they were up and empty.
[[nodiscard]] Indices hosts_that_could_hold(const World& world, const FilterPolicy& policy, std::size_t task);
[[nodiscard]] Indices hosts_that_could_hold(const World& world, const BatchPolicy& policy, std::size_t task);
// There are none for a task that is above a limit by itself.
[[nodiscard]] Indices hosts_that_could_hold(const World& world, const SlurmPolicy& policy, std::size_t task);

// Time zero or earlier for a task that is never held.
[[nodiscard]] Millis latest_start(const World& world, std::size_t task);
// When the policy `recorded` may start a task that is ready.
[[nodiscard]] Millis due_time(const World& world, std::size_t task);

void run_filter_pass(World& world, const FilterPolicy& policy, SplitMix64& draw);
void run_batch_pass(World& world, const BatchPolicy& policy);

}  // namespace rackcast::testing::plain

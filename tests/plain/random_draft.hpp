#pragma once

#include <cstdint>

#include "plain/draft.hpp"

namespace rackcast::testing::plain {

// A wide scenario has dozens of hosts and tasks, so that indexes have depth and queues have length.
enum class Breadth { narrow, wide };

// A small scenario with a random mix of all features. Its times lie on a coarse grid or 1 ms beside it, and its
// numbers come from short lists, so that ties and events in the same millisecond are common.
[[nodiscard]] Draft random_draft(std::uint64_t seed, Breadth breadth = Breadth::narrow);
// The same, with more tasks and under the policy `slurm`.
[[nodiscard]] Draft random_slurm_draft(std::uint64_t seed, Breadth breadth);

// The same, but always under FCFS or EASY with a budget that binds, which few of the others have.
[[nodiscard]] Draft random_budgeted_draft(std::uint64_t seed, Breadth breadth);
// Under `slurm`, and mostly with a budget, or a shift, or both.
[[nodiscard]] Draft random_budgeted_slurm_draft(std::uint64_t seed, Breadth breadth);

}  // namespace rackcast::testing::plain

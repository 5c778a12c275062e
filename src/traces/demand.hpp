#pragma once

#include <cstdint>

#include "model/workload.hpp"

// A workload's `demand` multiplies the number of its tasks within the same span. Tasks that dependencies link form a
// *group*, and any other task is a group by itself. At a demand of 2.3, each group is there twice, and a third time
// with a probability of 0.3. Its first appearance stays where it is. Each copy moves by a whole number of weeks, so
// that the pattern of days and hours stays.
//
// Each group draws from a sequence of its own. Under one seed, a higher demand therefore has all the tasks of a lower
// one at the same times, and the difference between two runs of a sweep is due to the added tasks alone.

namespace rackcast {

// Whether the seed matters. It does not if the demand is whole and no copy could move.
[[nodiscard]] bool demand_draws_from_seed(const TaskSet& tasks, double demand);

// The copies get ids above `highest_id`, and borrow the fragments of the workload. At least one group stays. If the
// first tasks are left out, time zero moves to the first that stays.
[[nodiscard]] Workload with_demand(const Workload& workload, double demand, std::int64_t seed, std::int32_t highest_id);

}  // namespace rackcast

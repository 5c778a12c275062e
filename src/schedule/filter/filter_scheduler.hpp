#pragma once

#include <memory>

#include "schedule/fleet.hpp"
#include "schedule/policy.hpp"

namespace rackcast {

// The policy behind every prefab, `filter` and `timeshift`: a queue that is served on whole seconds.
// The arguments must outlive it.
[[nodiscard]] std::unique_ptr<Policy> make_scheduler(const FilterPolicy& policy, const ScheduleInput& input,
                                                     const Fleet& fleet, Dispatcher& dispatcher);

}  // namespace rackcast

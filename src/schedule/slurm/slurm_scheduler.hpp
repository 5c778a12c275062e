#pragma once

#include <memory>

#include "model/schedule_input.hpp"
#include "schedule/fleet.hpp"
#include "schedule/policy.hpp"

namespace rackcast {

// All four must outlive the scheduler. It knows only the tasks of the trace, so the run may have no `TaskSource`.
[[nodiscard]] std::unique_ptr<Policy> make_scheduler(const SlurmPolicy& policy, const ScheduleInput& input,
                                                     const Fleet& fleet, Dispatcher& dispatcher);

}  // namespace rackcast

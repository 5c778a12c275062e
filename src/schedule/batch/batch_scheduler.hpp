#pragma once

#include <functional>
#include <memory>

#include "schedule/fleet.hpp"
#include "schedule/policy.hpp"

namespace rackcast {

class BatchState;
class Discipline;
using DisciplineMaker = std::function<std::unique_ptr<Discipline>(BatchState&)>;

// The `batch` policy: first come, first served, with or without backfilling. The arguments must outlive it.
// It throws InputError for what `check_batch_policy` refuses, also in a task that is added during the run.
[[nodiscard]] std::unique_ptr<Policy> make_scheduler(const BatchPolicy& policy, const ScheduleInput& input,
                                                     const Fleet& fleet, Dispatcher& dispatcher);
// With another discipline in place of that of `backfill`.
[[nodiscard]] std::unique_ptr<Policy> make_scheduler(const BatchPolicy& policy, const ScheduleInput& input,
                                                     const Fleet& fleet, Dispatcher& dispatcher,
                                                     const DisciplineMaker& own);

}  // namespace rackcast

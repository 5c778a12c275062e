#pragma once

#include <functional>
#include <memory>

#include "schedule/fleet.hpp"
#include "schedule/policy.hpp"

namespace rackcast {

class BatchState;
class Discipline;
using DisciplineMaker = std::function<std::unique_ptr<Discipline>(BatchState&)>;

// The policies `batch` and `recorded`: a queue in some order, with or without backfilling. If `own` is given, it makes
// the discipline in place of the one that `backfill` names. The other arguments must outlive the scheduler, which
// throws InputError for what `check_batch_policy` refuses, also in a task that is added during the run.
[[nodiscard]] std::unique_ptr<Policy> make_scheduler(const BatchPolicy& policy, const ScheduleInput& input,
                                                     const Fleet& fleet, Dispatcher& dispatcher,
                                                     const DisciplineMaker& own = {});

}  // namespace rackcast

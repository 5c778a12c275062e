#pragma once

#include "base/reporter.hpp"
#include "base/thread_pool.hpp"
#include "engine/schedule.hpp"
#include "engine/task_source.hpp"
#include "model/schedule_input.hpp"
#include "schedule/batch/batch_scheduler.hpp"

namespace rackcast {

// Decides a run: every placement, and the times of all tasks and hosts. A run that could not end is refused.
[[nodiscard]] Schedule make_schedule(const ScheduleInput& input, const Reporter& reporter, TaskSource* source = nullptr,
                                     ThreadPool* pool = nullptr);
// Decides a run whose input has a batch policy, with the discipline that `own` makes in place of its `backfill`.
[[nodiscard]] Schedule make_schedule(const ScheduleInput& input, const Reporter& reporter, const DisciplineMaker& own);

}  // namespace rackcast

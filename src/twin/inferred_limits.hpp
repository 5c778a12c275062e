#pragma once

#include "base/reporter.hpp"
#include "base/thread_pool.hpp"
#include "io/json/json.hpp"
#include "model/workload.hpp"
#include "twin/task_split.hpp"

namespace rackcast {

// Finds users whose jobs waited for each other rather than for the machine, because of a limit or a chain of jobs that
// the site's files do not show. The result is the `associations` of a policy, each with a `total`. It may be empty.
//
// Say a user submits 100 jobs of an hour at once, and the log has them start four at a time. On an empty machine with a
// cap of 4 jobs, they start just as recorded, and with any other cap they do not. So the user gets `{"jobs": 4}`.
//
// Only the waits of `known` tasks are read.
[[nodiscard]] Json infer_user_limits(const TaskSet& set, const TaskList& known, ThreadPool& pool,
                                     const std::stop_token& stop);

}  // namespace rackcast

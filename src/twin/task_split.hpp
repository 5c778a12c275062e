#pragma once

#include <cstddef>
#include <optional>
#include <vector>

#include "base/error.hpp"
#include "base/time.hpp"
#include "model/workload.hpp"

namespace rackcast {

// The dates that the user has chosen, since 1970.
struct SplitDates {
  std::optional<Millis> fit_from;
  std::optional<Millis> test_from;
  std::optional<Millis> test_to;
};

// Some tasks, by their positions in task order.
using TaskList = std::vector<std::size_t>;

// Divides a log by submission. The first tasks only fill the site, the fit learns from the next, and the test judges
// those after them. The last are left out, since the log lacks the later jobs that would have competed with them.
// Every list has only tasks that are possible and have a recorded wait.
struct TaskSplit {
  Millis fit_from;  // The dates count from 1970.
  Millis test_from;
  Millis test_to;
  std::size_t submitted_before_test = 0;  // Of all tasks.
  TaskList before_test;
  TaskList fit;
  TaskList test;
};

// Refuses dates that are out of order, and a fit or a test with too little to go on. `log` is for those messages.
[[nodiscard]] TaskSplit split_tasks(const TaskSet& set, Millis time_zero, const std::vector<bool>& is_impossible,
                                    const SplitDates& dates, const Place& log);

}  // namespace rackcast

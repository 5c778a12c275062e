#pragma once

#include <optional>
#include <vector>

#include "base/time.hpp"
#include "model/workload.hpp"

namespace rackcast {

// A period of the calendar, in UTC. A week begins on Monday.
enum class Period { day, week, month };

// The starts of the periods that hold some time from `time_zero` up to and including `end` after it. They count from
// time zero, so the first is 0 or negative. Refuses a run with more periods than a table is any use for.
[[nodiscard]] std::vector<Millis> period_starts(Period period, Millis time_zero, Millis end);

// An overloaded site goes on long after the last submission, so a total over a whole run is no yearly figure. Yearly
// figures are therefore taken of the *window*, which lasts from the first submission, at time zero, to the last. This
// returns the end of the window, or nothing if the window is under a day and so says too little about a year.
[[nodiscard]] std::optional<Millis> yearly_window_of(const TaskSet& tasks);

}  // namespace rackcast

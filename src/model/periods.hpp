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

// The time from which a job log holds all submissions. That is time zero, unless the log begins with *stragglers*.
//
// A dump of Slurm's accounting from some date on also lists the older jobs that still waited or ran then, but none of
// those that had ended. So no job of such a log ended before that date, and few were submitted before it. The log is
// then complete from the first submission that is not before the earliest recorded end.
[[nodiscard]] Millis complete_from(const TaskSet& tasks);

// An overloaded site goes on long after the last submission, so a total over a whole run is no yearly figure. Yearly
// figures are therefore taken of the *window*, which lasts from `complete_from` to the last submission.
struct YearlyWindow {
  Millis from;
  Millis to;

  [[nodiscard]] Millis length() const { return to - from; }
};

// A window of under a day says too little about a year, and gives nothing.
[[nodiscard]] std::optional<YearlyWindow> yearly_window_of(const TaskSet& tasks);

}  // namespace rackcast

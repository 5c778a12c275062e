#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "plain/rates.hpp"
#include "plain/world.hpp"

namespace rackcast::testing::plain {

// A time in which no rate changes. It crosses no sample, no row of a trace, no quarter hour, and not the time
// a quarter hour before the end or before the last submission.
struct Stretch {
  Millis from, to;
  Rates rates;

  [[nodiscard]] double length_ms() const { return in_ms(to - from); }
};

struct Sample {
  Millis time;
  std::size_t first_stretch, end_stretch;  // Those since the sample before.
  std::vector<TaskState> tasks;
  std::vector<HostState> hosts;
};

// All that happened in a run. The first stretch has no length: it gives the rates at time zero.
struct History {
  std::vector<Stretch> stretches;
  std::vector<Sample> samples;
  // How far each task has come, without what it has lost.
  std::vector<double> trace_ms_after_stragglers, trace_ms_at_last_submission;
  std::int64_t boots = 0;
  std::int64_t unplaceable = 0;
};

// The first submission after the stragglers of a job log, or 0 if it has none.
[[nodiscard]] Millis end_of_stragglers(const TaskSet& set);

[[nodiscard]] inline Millis last_submission(const Scenario& scenario) {
  return scenario.workload.tasks->tasks.back().submission;
}

// Empty if the run cannot end, or has not ended within `max_stretches`.
[[nodiscard]] std::optional<History> history_of(const Scenario& scenario, std::size_t max_stretches);

}  // namespace rackcast::testing::plain

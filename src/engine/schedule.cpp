#include "engine/schedule.hpp"

#include <algorithm>

namespace rackcast {

ServiceCounts Schedule::counts_before(Millis time) const {
  const auto later = std::ranges::lower_bound(service_changes, time, {}, &ServiceChange::time);
  return later == service_changes.begin() ? ServiceCounts{} : (later - 1)->counts;
}

Playback::Plan Schedule::plan_of(const Attempt& attempt) const {
  if (attempt.recording != no_recording) {
    return {.profile = recordings[attempt.recording].profile(), .started = attempt.started};
  }
  Playback::Plan plan{.profile = task(attempt.task).profile, .from = attempt.from, .started = attempt.started};
  if (checkpoints) {
    plan.checkpoints = &*checkpoints;
    plan.checkpoint_demand = checkpoint_demands[index_of(attempt.task)];
  }
  return plan;
}

std::int64_t Schedule::checkpoint_ms_before(const Attempt& attempt, Millis time) const {
  if (!checkpoints) return 0;
  std::int64_t begun = 0;
  if (attempt.recording != no_recording) {
    const std::vector<Millis>& starts = recordings[attempt.recording].checkpoint_starts;
    begun = std::ranges::lower_bound(starts, time) - starts.begin();
  } else {
    const SteadyProgress progress = steady_progress(checkpoints, time - one_ms - attempt.started);
    begun = progress.checkpoints_done + (progress.is_checkpointing ? 1 : 0);
  }
  return begun * checkpoints->duration.count();
}

Schedule::Starts Schedule::starts_of(TaskId id) const {
  Starts starts;
  for (AttemptId next = record(id).first_attempt; next != no_attempt; next = attempt(next).next) {
    const Millis started = attempt(next).started;
    if (started == never) continue;
    starts = {std::min(starts.first, started), started, starts.count + 1};
  }
  return starts;
}

}  // namespace rackcast

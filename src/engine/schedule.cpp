#include "engine/schedule.hpp"

#include <algorithm>
#include <cmath>

namespace rackcast {

ServiceCounts Schedule::counts_before(Millis time) const {
  const auto later = std::ranges::lower_bound(service_changes, time, {}, &ServiceChange::time);
  return later == service_changes.begin() ? ServiceCounts{} : (later - 1)->counts;
}

double Schedule::trace_ms_at(const Attempt& attempt, Millis time) const {
  const Millis elapsed = std::clamp(time, attempt.started, attempt.ended) - attempt.started;
  const Millis run_time = attempt.ended - attempt.started;
  if (attempt.outcome == Outcome::completed && elapsed == run_time) return in_ms(task(attempt.task).profile.length());
  double own_ms = in_ms(attempt.from + steady_progress(checkpoints, elapsed).work);
  if (attempt.recording != no_recording) {
    const Recording& recording = recordings[attempt.recording];
    own_ms = std::lerp(recording.from_ms, recording.reached_ms, in_ms(elapsed) / in_ms(std::max(run_time, one_ms)));
  }
  return std::min(scale_of(attempt).in_trace(own_ms), in_ms(task(attempt.task).profile.length()));
}

bool Schedule::carry_on(AttemptId id, AttemptId earlier, double position_ms) {
  if (time_scales.empty()) return true;
  const TimeScale& before = time_scales[index_of(earlier)];
  TimeScale& scale = time_scales[index_of(id)];
  const bool keeps_time = scale.speedup == before.speedup;
  scale = keeps_time ? before : before.continued_at(position_ms, scale.speedup);
  return keeps_time;
}

Playback::Plan Schedule::plan_of(const Attempt& attempt, const Hardware& host,
                                 std::shared_ptr<OwnedProfile>& copy) const {
  const bool is_recorded = attempt.recording != no_recording;
  Playback::Plan plan{.profile = is_recorded ? recordings[attempt.recording].profile() : task(attempt.task).profile,
                      .from = is_recorded ? Millis{0} : attempt.from,
                      .started = attempt.started};
  if (checkpoints && !is_recorded) {
    plan.checkpoints = &*checkpoints;
    plan.checkpoint_demand = checkpoint_demands[index_of(attempt.task)];
  }
  if (time_scales.empty()) return plan;
  // A recording is in clock time already.
  const TimeScale time_scale = is_recorded ? TimeScale{} : scale_of(attempt);
  const CpuScale cpu_scale(task(attempt.task), host);
  if (time_scale.is_that_of_trace() && !cpu_scale.changes_demand()) return plan;
  copy = std::make_shared<OwnedProfile>(time_scale.applied_to(plan.profile));
  for (Fragment& fragment : copy->fragments) fragment.cpu_mhz = cpu_scale(fragment.cpu_mhz);
  plan.profile = copy->profile();
  plan.checkpoint_demand.cpu_mhz = cpu_scale(plan.checkpoint_demand.cpu_mhz);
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

#include "schedule/power/planned_starts.hpp"

namespace rackcast {
namespace {

// No planned start is ever taken back.
bool is_still_planned(Millis /*start*/, TaskId /*task*/) { return true; }

}  // namespace

PlannedStarts::PlannedStarts(const StartShift& shift, const ScheduleInput& input, Dispatcher& dispatcher)
    : shift_(shift), input_(input), dispatcher_(dispatcher) {}

bool PlannedStarts::hold(TaskId id, std::uint32_t cluster, Millis estimate, Millis now) {
  const auto& [of_site, time_zero] = *input_.policy_traces;
  const Series* trace = (shift_.forecast_trace ? shift_.forecast_trace : of_site[input_.clusters[cluster].site]).get();
  const Task& task = dispatcher_.task(id);
  const Millis most_delay =
      task.deferrable && task.deadline != never ? task.deadline - estimate - now : shift_.max_delay;
  if (trace == nullptr || most_delay <= Millis{0}) return false;

  const SignalSums& sums = sums_.try_emplace(trace, *trace).first->second;
  const Millis delay = shift_.forecast_trace || shift_.forecast == ShiftForecast::perfect
                           ? sums.best_delay(time_zero + now, most_delay, estimate)
                           : sums.best_delay_by_yesterday(time_zero + now, most_delay, estimate);
  if (delay == Millis{0}) return false;
  held_.add(now + delay, id);
  dispatcher_.note_hold(id, now + delay);
  ++size_;
  return true;
}

Millis PlannedStarts::next_release() { return held_.next(is_still_planned); }

std::optional<TaskId> PlannedStarts::release(Millis now) {
  const std::optional<TaskId> id = held_.take_due(now, is_still_planned);
  if (id) --size_;
  return id;
}

}  // namespace rackcast

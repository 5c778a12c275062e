#include "schedule/power/planned_starts.hpp"

namespace rackcast {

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
  return true;
}

}  // namespace rackcast

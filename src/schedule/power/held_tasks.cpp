#include "schedule/power/held_tasks.hpp"

namespace rackcast {
namespace {

// No planned start is ever taken back.
bool is_still_planned(Millis /*start*/, TaskId /*task*/) { return true; }

}  // namespace

HeldTasks::HeldTasks(const StartShift& shift, const ScheduleInput& input, Dispatcher& dispatcher)
    : shift_(shift), input_(input), dispatcher_(dispatcher) {}

bool HeldTasks::hold(TaskId id, std::uint32_t cluster, Millis estimate, Millis now) {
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
  planned_starts_.add(now + delay, id);
  dispatcher_.note_hold(id, now + delay);
  ++size_;
  return true;
}

Millis HeldTasks::next_release() { return planned_starts_.next(is_still_planned); }

std::optional<TaskId> HeldTasks::release(Millis now) {
  const std::optional<TaskId> id = planned_starts_.take_due(now, is_still_planned);
  if (id) --size_;
  return id;
}

}  // namespace rackcast

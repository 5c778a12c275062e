#include "twin/wait_errors.hpp"

#include <algorithm>
#include <cmath>
#include <ranges>

#include "results/duration_sample.hpp"

namespace rackcast {

TaskClass class_of_task(const Task& task) {
  constexpr std::int64_t largest_class = std::int64_t{1} << 60U;
  const std::int64_t cores = std::min(task.total_cores(), largest_class);
  TaskClass found{.partition = task.partition};
  while (found.most_cores < cores) found.most_cores *= 8;
  return found;
}

JudgedWaits judge_waits(const TaskSet& set, const TaskList& tasks, std::span<const Millis> waits) {
  constexpr std::int64_t periods = 10;
  const WaitSums all = wait_sums_by(set, tasks, waits, [](const Task&) { return 0; }).at(0);
  const auto error_by = [&](const auto& key_of) {
    double error_s = 0;
    for (const WaitSums& group : wait_sums_by(set, tasks, waits, key_of) | std::views::values) {
      error_s += std::abs(group.predicted_s - group.recorded_s);
    }
    return 100 * error_s / all.recorded_s;
  };
  const Millis first = set.tasks[tasks.front()].submission;
  const Millis span = std::max(set.tasks[tasks.back()].submission - first, one_ms);
  const auto period_of = [&](const Task& task) {
    return std::min(periods * (task.submission - first) / span, periods - 1);
  };
  DurationSample sample;
  for (const std::size_t index : tasks) sample.add(waits[index]);
  return {.wait_mean_s = sample.mean_s().value_or(0),
          .wait_p50_s = sample.percentile_s(50).value_or(0),
          .wait_p95_s = sample.percentile_s(95).value_or(0),
          .bias = 100 * (all.predicted_s - all.recorded_s) / all.recorded_s,
          .error_job = 100 * all.job_errors_s / all.recorded_s,
          .error_class = error_by(class_of_task),
          .error_user = error_by([](const Task& task) { return task.user; }),
          .error_period = error_by(period_of)};
}

}  // namespace rackcast

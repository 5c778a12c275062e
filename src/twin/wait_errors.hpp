#pragma once

#include <compare>
#include <cstddef>
#include <cstdint>
#include <map>
#include <span>

#include "model/workload.hpp"
#include "twin/task_split.hpp"

// How far predicted waits are from the recorded ones.
namespace rackcast {

// Tasks of one partition and of about one size.
struct TaskClass {
  std::int32_t partition = no_label;
  std::int64_t most_cores = 1;  // 1, 8, 64, 512 and so on, for all nodes of a task together.
  auto operator<=>(const TaskClass&) const = default;
};

[[nodiscard]] TaskClass class_of_task(const Task& task);

// The waits of some tasks, added up.
struct WaitSums {
  std::size_t tasks = 0;
  double recorded_s = 0;
  double predicted_s = 0;
  double job_errors_s = 0;  // The sum of the tasks' differences, each without its sign.
};

// Adds up the tasks that have the same `key_of`. `waits` has the prediction for each task of the set.
template <class KeyOf>
[[nodiscard]] auto wait_sums_by(const TaskSet& set, const TaskList& tasks, std::span<const Millis> waits,
                                const KeyOf& key_of) {
  std::map<decltype(key_of(set.tasks.front())), WaitSums> groups;
  for (const std::size_t index : tasks) {
    const Millis recorded = set.tasks[index].recorded_wait.value_or(Millis{0});
    WaitSums& sums = groups[key_of(set.tasks[index])];
    ++sums.tasks;
    sums.recorded_s += in_seconds(recorded);
    sums.predicted_s += in_seconds(waits[index]);
    sums.job_errors_s += in_seconds(abs(waits[index] - recorded));
  }
  return groups;
}

// The errors are percentages of the sum of the recorded waits. Within a group, a wait that is too long makes up for one
// that is too short. So `error_job` is the largest error, and `bias`, whose one group is all tasks, the smallest.
struct JudgedWaits {
  double wait_mean_s = 0;
  double wait_p50_s = 0;
  double wait_p95_s = 0;
  double bias = 0;  // Above 0 if the predicted waits are longer.
  double error_job = 0;
  double error_class = 0;
  double error_user = 0;
  double error_period = 0;  // Over ten equal stretches of submissions.
};

// Some of the tasks must have a recorded wait above 0.
[[nodiscard]] JudgedWaits judge_waits(const TaskSet& set, const TaskList& tasks, std::span<const Millis> waits);

}  // namespace rackcast

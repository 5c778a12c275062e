#include "twin/statement.hpp"

#include <algorithm>
#include <cmath>
#include <optional>
#include <utility>

#include "base/text.hpp"
#include "twin/site/values.hpp"

namespace rackcast {
namespace {

Json first_come_policy(const Json& policy) {
  Json plain = Json::of_object({{"type", *policy.find("type")}});
  const Json* listed = policy.find("partitions");
  if (listed == nullptr) return plain;
  std::vector<Json> partitions;
  for (const Json& partition : listed->items()) partitions.push_back(partition.without("tier").without("qos"));
  return plain.with("partitions", Json::of_list(std::move(partitions)));
}

// The policy, and its copies with a backfill interval that is 1 to 4 s longer.
std::vector<Json> jittered_policies(const Json& policy, std::optional<Millis> interval) {
  std::vector<Json> policies{policy};
  const Json& backfill = policy["backfill"];
  for (int seconds = 1; interval && seconds <= 4; ++seconds) {
    policies.push_back(
        policy.with("backfill", backfill.with("interval", length_json(*interval + seconds * one_second))));
  }
  return policies;
}

TaskWaits recorded_waits_of(const TaskSet& set) {
  TaskWaits waits(set.tasks.size());
  std::ranges::transform(set.tasks, waits.begin(), [](const Task& task) { return task.recorded_wait.value_or(never); });
  return waits;
}

TaskWaits waits_as_in_the_past(const TaskSet& set, const TaskSplit& split, const TaskWaits& recorded) {
  const auto by_class = wait_sums_by(set, split.fit, recorded, class_of_task);
  const WaitSums all = wait_sums_by(set, split.fit, recorded, [](const Task&) { return 0; }).at(0);
  TaskWaits waits(set.tasks.size());
  for (const std::size_t index : split.test) {
    const auto known = by_class.find(class_of_task(set.tasks[index]));
    const WaitSums& sums = known != by_class.end() ? known->second : all;
    waits[index] = Millis{std::llround(1000 * sums.recorded_s / static_cast<double>(sums.tasks))};
  }
  return waits;
}

TwinVerdict verdict_on(const JudgedWaits& twin, const JudgedWaits& past) {
  if (std::abs(twin.bias) <= 20 && twin.error_class <= 25) return TwinVerdict::good;
  return twin.error_class < 70 && twin.error_class < past.error_class ? TwinVerdict::rough : TwinVerdict::poor;
}

std::string class_name_of(const TaskClass& tasks, const TaskSet& set) {
  std::string size = tasks.most_cores == 1 ? "1 core"
                                           : fmt("{} to {} cores", with_thousands((tasks.most_cores / 8) + 1),
                                                 with_thousands(tasks.most_cores));
  if (tasks.partition == no_label) return size;
  return fmt("{}, {}", set.partitions[static_cast<std::size_t>(tasks.partition)], size);
}

void add_tested_groups(TwinStatement& statement, const TaskSet& set, Millis time_zero, const TaskWaits& waits) {
  const TaskList& test = statement.split.test;
  // One or two days would make a chart of one or two steps.
  if (set.tasks[test.back()].submission - set.tasks[test.front()].submission < 3 * one_day)
    statement.stretch = one_hour;
  const auto stretch_of = [&](const Task& task) { return round_down(time_zero + task.submission, statement.stretch); };
  for (const auto& [start, sums] : wait_sums_by(set, test, waits, stretch_of)) {
    statement.by_time.push_back({.start = start, .sums = sums});
  }
  for (const auto& [tasks, sums] : wait_sums_by(set, test, waits, class_of_task)) {
    statement.by_class.push_back({.name = class_name_of(tasks, set), .sums = sums});
  }
  const auto by_user = wait_sums_by(set, test, waits, [](const Task& task) { return task.user; });
  if (by_user.rbegin()->first == no_label) return;
  for (const auto& [user, sums] : by_user) {
    const std::string name = user == no_label ? "(no user)" : set.users[static_cast<std::size_t>(user)];
    statement.by_user.push_back({.name = name, .sums = sums});
  }
}

}  // namespace

TwinStatement test_twin(TaskSplit split, FittedPolicy fitted, SiteRuns& runs) {
  const TaskSet& set = runs.tasks();
  TwinStatement statement{.split = std::move(split), .fitted = std::move(fitted)};
  const Json& policy = statement.fitted.policy;
  std::vector<Json> policies = jittered_policies(policy, runs.backfill_interval());
  policies.push_back(first_come_policy(policy));
  for (Json& each : policies) each = replayed_until(each, statement.split.test_from);
  const std::vector<TaskWaits> waits = runs.waits_under(policies, set.tasks.size());

  const auto judge = [&](const TaskWaits& predicted) { return judge_waits(set, statement.split.test, predicted); };
  const TaskWaits recorded = recorded_waits_of(set);
  statement.recorded = judge(recorded);
  statement.twin = judge(waits.front());
  statement.fifo = judge(waits.back());
  statement.past = judge(waits_as_in_the_past(set, statement.split, recorded));
  statement.spread = {statement.twin.bias, statement.twin.bias};
  for (std::size_t jittered = 1; jittered + 1 < waits.size(); ++jittered) {
    const double bias = judge(waits[jittered]).bias;
    statement.spread = {std::min(statement.spread[0], bias), std::max(statement.spread[1], bias)};
  }
  statement.verdict = verdict_on(statement.twin, statement.past);
  add_tested_groups(statement, set, runs.time_zero(), waits.front());
  return statement;
}

}  // namespace rackcast

#include "twin/site_runs.hpp"

#include <algorithm>
#include <memory>
#include <utility>
#include <variant>

#include "base/text.hpp"
#include "engine/engine.hpp"
#include "traces/traces.hpp"

namespace rackcast {
namespace {

ExperimentSource source_with_topology(Json topology) {
  ExperimentSource source{.file = "experiment.json"};
  source.supplied.objects[twin_topology_file] = std::move(topology);
  return source;
}

// The tasks of a job log have no dependencies, so any first part of them is a task set too.
std::shared_ptr<const TaskSet> first_tasks_of(const std::shared_ptr<const TaskSet>& all, std::size_t count) {
  if (count == all->tasks.size()) return all;
  auto first = std::make_shared<TaskSet>(*all);
  first->tasks.resize(count);
  return first;
}

TaskWaits waits_in(const Schedule& schedule) {
  TaskWaits waits(schedule.records.size());
  for (std::size_t index = 0; index < waits.size(); ++index) {
    const auto id = id_at<TaskId>(index);
    // A task that never starts has waited for as long as the run kept it.
    const Millis until = std::min({schedule.first_start_of(id), schedule.record(id).finished, schedule.end});
    waits[index] = until - schedule.task(id).submission;
  }
  return waits;
}

}  // namespace

Json twin_experiment(const Json& policy) {
  const auto list_of_one = [](std::vector<JsonMember> keys) {
    return Json::of_list({Json::of_object(std::move(keys))});
  };
  return Json::of_object({{"name", Json::of_text("twin")},
                          {"topologies", list_of_one({{"pathToFile", Json::of_text(twin_topology_file)}})},
                          {"workloads", list_of_one({{"type", Json::of_text("ComputeWorkload")},
                                                     {"pathToFile", Json::of_text(twin_workload_folder)},
                                                     {"memoryUnit", Json::of_text("MiB")}})},
                          {"exportModels", list_of_one({{"filesToExport", Json::of_list({Json::of_text("job")})}})},
                          {"allocationPolicies", Json::of_list({policy})}});
}

void check_site(const Json& topology, const Json& policy, ThreadPool& pool, const Reporter& reporter) {
  ExperimentSource source = source_with_topology(topology);
  source.content = twin_experiment(policy).without("workloads");
  source.may_lack_workload = true;
  Warnings unheard;
  const Experiment checked(source, pool, {.warnings = unheard, .stop = reporter.stop});
}

SiteRuns::SiteRuns(Json topology, const EncodedWorkload& workload, const Json& policy, ThreadPool& pool,
                   const Reporter& reporter)
    : pool_(pool), reporter_(reporter), source_(source_with_topology(std::move(topology))), policy_(policy) {
  source_.traces = std::make_shared<TraceStore>(pool, unheard_);
  source_.supplied.traces[twin_workload_folder] = {workload.tasks, workload.fragments};
  scenario_ = scenario_with(policy);
}

Scenario SiteRuns::scenario_with(const Json& policy) {
  source_.content = twin_experiment(policy);
  return Experiment(source_, pool_, quiet_).scenario(0, 0);
}

std::optional<Millis> SiteRuns::backfill_interval() const {
  return std::get<SlurmPolicy>(scenario_.policy).backfill.transform([](const BackfillRules& rules) {
    return rules.interval;
  });
}

// A task is found impossible at its submission, during a warm start too, which is the fastest kind of run.
std::vector<bool> SiteRuns::impossible_tasks() {
  const Millis after_log = time_zero() + tasks().tasks.back().submission + one_year;
  const Scenario replay = scenario_with(replayed_until(policy_, std::min(after_log, last_time)));
  const Schedule schedule = make_schedule(schedule_input_of(replay), quiet_);
  std::vector<bool> is_impossible(schedule.records.size());
  std::ranges::transform(schedule.records, is_impossible.begin(), &TaskRecord::is_unplaceable);
  return is_impossible;
}

std::vector<TaskWaits> SiteRuns::waits_under(std::span<const Json> policies, std::size_t task_count) {
  constexpr double most_runs_of_a_twin = 9;
  const std::shared_ptr<const TaskSet> chosen = first_tasks_of(scenario_.workload.tasks, task_count);
  std::vector<Scenario> scenarios;
  for (const Json& policy : policies) scenarios.emplace_back(scenario_with(policy)).workload.tasks = chosen;
  std::vector<TaskWaits> waits(scenarios.size());
  pool_.for_each(scenarios.size(), [&](std::size_t index) {
    waits[index] = waits_in(make_schedule(schedule_input_of(scenarios[index]), quiet_));
    reporter_.progress(std::min(++runs_made_ / most_runs_of_a_twin, 1.0));
  });
  return waits;
}

Json replayed_until(const Json& policy, Millis date) {
  return policy.with("replayUntil", Json::of_text(iso_instant(date)));
}

}  // namespace rackcast

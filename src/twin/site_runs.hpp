#pragma once

#include <atomic>
#include <cstddef>
#include <optional>
#include <span>
#include <vector>

#include "base/reporter.hpp"
#include "base/thread_pool.hpp"
#include "config/experiment.hpp"
#include "engine/schedule.hpp"
#include "io/json/json.hpp"
#include "traces/import/imported_workload.hpp"

namespace rackcast {

// The names under which a twin's experiment finds its other files.
inline constexpr const char* twin_topology_file = "topology.json";
inline constexpr const char* twin_workload_folder = "workload";

// The content of experiment.json.
[[nodiscard]] Json twin_experiment(const Json& policy);

// Refuses a topology and a policy that no experiment could have.
void check_site(const Json& topology, const Json& policy, ThreadPool& pool, const Reporter& reporter);

// For each task, the time from its submission to its first start.
using TaskWaits = std::vector<Millis>;

// Simulates a site's log under any policy, before anything is written. Each run goes through the readers of
// experiments, with the very content that the twin's files will have, so those files give the waits that were judged.
class SiteRuns {
 public:
  // It borrows the workload. Refuses `policy` if an experiment could not have it.
  SiteRuns(Json topology, const EncodedWorkload& workload, const Json& policy, ThreadPool& pool,
           const Reporter& reporter);

  [[nodiscard]] const TaskSet& tasks() const { return *scenario_.workload.tasks; }
  [[nodiscard]] Millis time_zero() const { return scenario_.workload.time_zero; }
  // That of the constructor's policy. Empty if it does not backfill.
  [[nodiscard]] std::optional<Millis> backfill_interval() const;

  // For each task, whether the site could never run it under the constructor's policy.
  [[nodiscard]] std::vector<bool> impossible_tasks();
  // Runs the first `task_count` tasks under each policy, side by side.
  [[nodiscard]] std::vector<TaskWaits> waits_under(std::span<const Json> policies, std::size_t task_count);

 private:
  [[nodiscard]] Scenario scenario_with(const Json& policy);

  ThreadPool& pool_;
  const Reporter& reporter_;
  // The warnings of these runs would speak of an experiment that the user has not seen. The twin gives its own.
  Warnings unheard_;
  Reporter quiet_{.warnings = unheard_, .stop = reporter_.stop};
  ExperimentSource source_;
  Json policy_;
  Scenario scenario_;
  std::atomic<int> runs_made_ = 0;
};

// The policy with a warm start that lasts until `date`.
[[nodiscard]] Json replayed_until(const Json& policy, Millis date);

}  // namespace rackcast

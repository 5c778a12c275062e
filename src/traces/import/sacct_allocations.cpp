#include "traces/import/sacct_allocations.hpp"

#include <algorithm>
#include <boost/unordered/unordered_flat_map.hpp>
#include <optional>
#include <vector>

#include "base/text.hpp"

namespace rackcast {
namespace {

// An id may have several runs: the job was requeued, another cluster has the id too, or the ids have wrapped around.
using SacctRunsById = boost::unordered_flat_map<std::string_view, std::vector<SacctAllocation*>>;

// "20" for the component "20+1". An id that sacct has cut short ends in a plus, and is no component.
std::optional<std::string_view> heterogeneous_job_of(std::string_view id) {
  const std::size_t plus = id.find('+');
  if (plus == std::string_view::npos || plus + 1 == id.size()) return std::nullopt;
  return id.substr(0, plus);
}

// Steps matter only to a job that has more than one node.
void credit_steps(SacctLog& log) {
  if (log.steps.empty()) return;
  SacctRunsById runs;
  for (SacctAllocation& run : log.allocations) {
    if (run.job.node_count > 1 || heterogeneous_job_of(run.id)) runs[run.id].push_back(&run);
  }
  for (const SacctStep& step : log.steps) {
    const auto found = runs.find(step.job_id);
    if (found == runs.end()) continue;
    SacctAllocation* owner = nullptr;
    for (SacctAllocation* run : found->second) {
      const bool holds_step = run->cluster == step.cluster && run->start <= step.start && step.start <= run->end;
      if (holds_step && (owner == nullptr || run->start > owner->start)) owner = run;
    }
    if (owner == nullptr) continue;
    if (step.is_batch) {
      owner->has_batch_step = true;
    } else {
      owner->other_steps_cpu_time_ms += step.cpu_time_ms;
    }
  }
}

// The nodes of a task are all alike, so each reserves the most that any component has on a node. The totals, from
// which the demand follows, stay those of the log.
void join_component(SacctAllocation& run, const SacctAllocation& component) {
  JobRecord& job = run.job;
  const JobRecord& part = component.job;
  job.take_in(part, std::max(job.duration_ms, part.duration_ms));
  job.node_count += part.node_count;
  job.submission_ms = std::max(job.submission_ms, part.submission_ms);
  job.time_limit_ms =
      job.time_limit_ms && part.time_limit_ms ? std::max(job.time_limit_ms, part.time_limit_ms) : std::nullopt;
  run.start = std::max(run.start, component.start);
  run.end = std::max(run.end, component.end);
  run.cpu_time_ms += component.cpu_time_ms;
  run.has_batch_step = run.has_batch_step || component.has_batch_step;
  run.other_steps_cpu_time_ms += component.other_steps_cpu_time_ms;
}

// Slurm starts the components of a heterogeneous job together, and only one task can do that in a replay. A task runs
// in one cluster, so components in different partitions stay apart.
void join_heterogeneous_jobs(SacctLog& log, const std::string& file, ImportAccount& account, Warnings& warnings) {
  SacctRunsById jobs;
  std::vector<const SacctAllocation*> apart;
  for (SacctAllocation& component : log.allocations) {
    const std::optional<std::string_view> id = heterogeneous_job_of(component.id);
    if (!id) continue;
    std::vector<SacctAllocation*>& runs = jobs[*id];
    const auto ran_with_it = [&](const SacctAllocation* run) {
      return run->cluster == component.cluster && run->start < component.end && component.start < run->end;
    };
    const auto job = std::ranges::find_if(
        runs, [&](const SacctAllocation* run) { return ran_with_it(run) && run->partition == component.partition; });
    if (job == runs.end()) {
      if (std::ranges::any_of(runs, ran_with_it)) apart.push_back(&component);
      runs.push_back(&component);
      continue;
    }
    join_component(**job, component);
    (*job)->id = *id;
    component.job.node_count = 0;
    ++account.skipped["joined to its heterogeneous job"];
  }
  if (!apart.empty()) {
    warnings.add({file, apart.front()->line},
                 fmt("{} is in another partition than the rest of its heterogeneous job, so it is a task of its own "
                     "and may start at another time ({} in all)",
                     in_quotes(apart.front()->id), count_of(apart.size(), "such task")));
  }
  std::erase_if(log.allocations, [](const SacctAllocation& run) { return run.job.node_count == 0; });
}

// Slurm measures only what runs in a step, and the batch step is on the first node. A launcher that goes around srun,
// as mpirun may, thus leaves the CPU time of one node as that of the whole job.
bool has_cpu_time_of_all_nodes(const SacctAllocation& run) {
  const bool is_of_one_node =
      run.job.node_count > 1 && run.has_batch_step && run.other_steps_cpu_time_ms < in_ms(one_second);
  return run.cpu_time_ms > 0 && !is_of_one_node;
}

JobRecord job_of_allocation(const SacctAllocation& run) {
  JobRecord job = run.job;
  job.name = run.id;
  if (in_ms(run.start) >= job.submission_ms) job.recorded_wait_ms = in_ms(run.start) - job.submission_ms;
  if (has_cpu_time_of_all_nodes(run)) job.busy_cores = run.cpu_time_ms / job.duration_ms;
  return job;
}

}  // namespace

void add_sacct_jobs(SacctLog log, const std::string& file, ImportedWorkload& workload, const Reporter& reporter) {
  credit_steps(log);
  join_heterogeneous_jobs(log, file, workload.account(), reporter.warnings);
  Place place{file};
  for (const SacctAllocation& run : log.allocations) {
    throw_if_stopped(reporter.stop);
    place.line = run.line;
    workload.add(job_of_allocation(run), place);
  }
}

}  // namespace rackcast

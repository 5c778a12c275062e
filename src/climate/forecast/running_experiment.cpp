#include "climate/forecast/running_experiment.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <vector>

#include "base/text.hpp"
#include "climate/history/over_time.hpp"
#include "climate/metrics/counted_jobs.hpp"
#include "climate/metrics/wrappers.hpp"

namespace rackcast {
namespace {

History read_running_history(const ForecastRequest& request, const Reporter& reporter) {
  const auto read = [&](const std::filesystem::path& path) {
    return read_history(path, request.history_options, reporter.warnings, reporter.stop);
  };
  if (!request.histories.empty()) return read(request.histories.front());
  const std::optional<std::filesystem::path> folder = experiment_folder_of(request);
  if (!folder) {
    throw InputError(Place{request.configuration.string()},
                     "is no experiment folder, so --remaining needs a --history that tells how far the experiment is");
  }
  try {
    return read(*folder);
  } catch (const InputError& error) {
    throw error.followed_by("; --remaining reads that folder unless it is given a --history");
  }
}

// For each job of the workflow; null if the history has no attempt at it.
std::vector<const JobAttempt*> last_attempts_at(const Workflow& workflow, const History& history,
                                                const std::stop_token& stop) {
  std::vector<const JobAttempt*> last_of_name(history.names.size());
  for (const JobAttempt& attempt : history.attempts) {
    const JobAttempt*& last = last_of_name[attempt.name];
    if (attempt.is_last && (last == nullptr || attempt.first_time_s() >= last->first_time_s())) last = &attempt;
  }
  std::vector<const JobAttempt*> last_attempts(workflow.jobs.size());
  for (JobIndex job = 0; job < last_attempts.size(); ++job) {
    throw_if_stopped(stop);
    if (const auto name = history.names.find(workflow.job_name(job))) last_attempts[job] = last_of_name[*name];
  }
  return last_attempts;
}

// A record may lack some jobs, as sacct lacks those that ran on a login node. Such a job is done if one that waited for
// it is.
std::vector<bool> done_jobs_of(const Workflow& workflow, const std::vector<const JobAttempt*>& last_attempts) {
  std::vector<JobIndex> deepest_first = workflow.all_jobs();
  std::ranges::sort(deepest_first, std::greater(), [&](JobIndex job) { return workflow.depths[job]; });
  std::vector<bool> is_done(workflow.jobs.size());
  std::vector<bool> has_done_descendant(workflow.jobs.size());
  for (const JobIndex job : deepest_first) {
    is_done[job] = last_attempts[job] != nullptr ? last_attempts[job]->is_completed : bool{has_done_descendant[job]};
    if (!is_done[job] && !has_done_descendant[job]) continue;
    for (const JobLink parent : workflow.parents[job]) has_done_descendant[parent.job] = true;
  }
  return is_done;
}

Millis millis_of_seconds(double seconds) { return millis_or_never(std::round(seconds * 1000)); }

}  // namespace

RunningExperiment::RunningExperiment(const ForecastRequest& request, const Reporter& reporter)
    : request_(request),
      reporter_(reporter),
      whole_(read_running_history(request, reporter)),
      as_of_s_(request.as_of_s.value_or(latest_time_s(whole_).value_or(0))),
      so_far_(history_as_of(whole_, as_of_s_)) {
  // East of Greenwich, a record in local time would lose its last hours.
  if (request.is_as_of_now && latest_time_s(whole_) > as_of_s_ + 60) {
    throw InputError(
        Place{whole_.source},
        "has times that are later than --as-of now, which is in UTC; give the present time on the history's clock");
  }
}

void RunningExperiment::note_unvaried(const Unvaried& unvaried) {
  Warnings unheard;
  // Files that need --set to be planned at all leave each variant to its own sections.
  Problems().attempt([&] {
    const SubmissionPlan plan =
        plan_submission(unvaried.configuration, options_as_run(unvaried.configuration, request_.metrics),
                        {.warnings = unheard, .stop = reporter_.stop});
    for (std::size_t index = 0; index < plan.sections.size(); ++index) {
      const WorkflowSection& section = plan.workflow.sections[index];
      if (section.has_jobs()) sections_as_run_.emplace(section.name, plan.sections[index]);
    }
  });
}

const SectionPlan& RunningExperiment::as_run(const SubmissionPlan& plan, JobIndex job) const {
  const auto found = sections_as_run_.find(plan.workflow.sections[plan.workflow.jobs[job].section].name);
  return found == sections_as_run_.end() ? plan.of(job) : found->second;
}

// Jobs that run side by side in one wrapper are one batch job, and count as one under the job limits.
std::vector<std::vector<RunningJob>> RunningExperiment::running_batch_jobs(
    const SubmissionPlan& plan, const std::vector<const JobAttempt*>& last_attempts) const {
  std::vector<JobIndex> jobs;
  std::vector<CountedJob> waits;
  for (JobIndex job = 0; job < last_attempts.size(); ++job) {
    const JobAttempt* attempt = last_attempts[job];
    if (attempt == nullptr || attempt->is_completed || attempt->has_failed || !attempt->start_s || attempt->finish_s)
      continue;
    if (millis_of_seconds(as_of_s_ - *attempt->start_s) >= as_run(plan, job).wallclock) continue;
    jobs.push_back(job);
    waits.push_back({.name = attempt->name,
                     .start_s = *attempt->start_s,
                     .queue_s = std::max(0.0, *attempt->start_s - *attempt->first_time_s()),
                     .wrapper = attempt->wrapper});
  }
  discount_waits_in_wrappers(so_far_.attempts, waits, reporter_.stop);
  std::vector<std::vector<RunningJob>> batch_jobs;
  std::map<std::uint32_t, std::size_t> position_of_wrapper;
  for (std::size_t index = 0; index < jobs.size(); ++index) {
    std::size_t position = batch_jobs.size();
    if (waits[index].wrapper != 0) position = position_of_wrapper.emplace(waits[index].wrapper, position).first->second;
    if (position == batch_jobs.size()) batch_jobs.emplace_back();
    batch_jobs[position].push_back({.job = jobs[index],
                                    .elapsed = millis_of_seconds(as_of_s_ - waits[index].start_s),
                                    .queue = millis_of_seconds(waits[index].queue_s),
                                    .wallclock = as_run(plan, jobs[index]).wallclock});
  }
  return batch_jobs;
}

// An attempt whose end was never recorded adds nothing, unless it is still running.
Figure RunningExperiment::spent_core_hours(const SubmissionPlan& plan,
                                           const std::vector<const JobAttempt*>& last_attempts) const {
  std::vector<double> run_s_of_name(so_far_.names.size());
  const auto add = [&](const JobAttempt& attempt) {
    run_s_of_name[attempt.name] += std::max(0.0, run_time_s(attempt).value_or(0));
  };
  for (const JobAttempt* attempt : earlier_attempts(so_far_.attempts, so_far_.names.size())) add(*attempt);
  for (const JobAttempt* attempt : last_attempts) {
    if (attempt != nullptr) add(*attempt);
  }
  for (const std::vector<RunningJob>& batch_job : plan.start.running) {
    for (const RunningJob& running : batch_job)
      run_s_of_name[last_attempts[running.job]->name] += in_seconds(running.elapsed);
  }
  double core_s = 0;
  for (JobIndex job = 0; job < last_attempts.size(); ++job) {
    const std::optional<NameTable::Id> name = so_far_.names.find(plan.workflow.job_name(job));
    const SectionPlan& section = as_run(plan, job);
    if (!name || run_s_of_name[*name] == 0 || !section.queues) continue;
    if (!section.occupied_cores) return std::nullopt;
    core_s += static_cast<double>(*section.occupied_cores) * run_s_of_name[*name];
  }
  return core_s / 3600;
}

std::optional<ActualRest> RunningExperiment::actual_rest(const SubmissionPlan& plan) const {
  const std::vector<const JobAttempt*> last_attempts = last_attempts_at(plan.workflow, whole_, reporter_.stop);
  if (std::ranges::contains(done_jobs_of(plan.workflow, last_attempts), false)) return std::nullopt;
  const std::optional<std::uint32_t> sim = plan.workflow.section_called(request_.metrics.sim_section);
  double end_s = as_of_s_;
  Figure core_s = 0;
  for (JobIndex job = 0; job < last_attempts.size(); ++job) {
    const JobAttempt* attempt = last_attempts[job];
    if (plan.is_done(job)) continue;
    if (attempt != nullptr) end_s = std::max(end_s, attempt->finish_s.value_or(end_s));
    if (plan.workflow.jobs[job].section != sim || !core_s) continue;
    const std::optional<std::int64_t> cores = as_run(plan, job).size.cores;
    const std::optional<double> run_s = attempt != nullptr ? run_time_s(*attempt) : std::nullopt;
    core_s = cores && run_s ? Figure(*core_s + static_cast<double>(*cores) * std::max(0.0, *run_s)) : std::nullopt;
  }
  return ActualRest{seconds_between(as_of_s_, end_s) / in_seconds(one_day),
                    core_s.transform([](double seconds) { return seconds / 3600; })};
}

Progress RunningExperiment::start_plan(SubmissionPlan& plan) const {
  const Workflow& workflow = plan.workflow;
  const std::vector<const JobAttempt*> last_attempts = last_attempts_at(workflow, so_far_, reporter_.stop);
  if (std::ranges::none_of(last_attempts, [](const JobAttempt* attempt) { return attempt != nullptr; })) {
    throw InputError(Place{so_far_.source},
                     fmt("has no job of the workflow{}, such as {}, so --remaining has no state to start from",
                         request_.as_of_s ? " by the time of --as-of" : "", workflow.job_name(0)));
  }
  plan.start = {done_jobs_of(workflow, last_attempts), running_batch_jobs(plan, last_attempts)};
  Progress progress{.as_of_s = as_of_s_,
                    .jobs_done = static_cast<std::size_t>(std::ranges::count(plan.start.is_done, true)),
                    .spent_core_hours = spent_core_hours(plan, last_attempts),
                    .actual = actual_rest(plan)};
  for (const std::vector<RunningJob>& batch_job : plan.start.running) progress.jobs_running += batch_job.size();
  progress.jobs_left = workflow.jobs.size() - progress.jobs_done - progress.jobs_running;
  if (const std::optional<std::uint32_t> sim = workflow.section_called(request_.metrics.sim_section)) {
    for (JobIndex job = workflow.sections[*sim].first_job; job < workflow.sections[*sim].end_job; ++job) {
      (plan.is_done(job) ? progress.years_done : progress.years_left) += plan.years_of(job);
    }
  }
  return progress;
}

}  // namespace rackcast

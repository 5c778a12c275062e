#include "climate/forecast/timings.hpp"

#include <algorithm>

namespace rackcast {
namespace {

// 1 for all but a short last split. The splits before that one share the rest of the chunk equally.
double part_of_full_split(const WorkflowJob& job) {
  if (job.splits < 2 || job.split < job.splits) return 1;
  return job.share_of_chunk * (job.splits - 1) / (1 - job.share_of_chunk);
}

}  // namespace

Millis SectionTimings::run_time(const RunSample& sample, const SubmissionPlan& plan, JobIndex job) const {
  const WorkflowJob& planned = plan.workflow.jobs[job];
  double factor = planned.chunk != 0 && sample.years > 0 ? plan.years_of(job) / sample.years : scale;
  if (is_for_full_splits) factor *= part_of_full_split(planned);
  if (year_s != sample.year_s) factor *= year_s / sample.year_s;
  return millis_or_never(startup_ms + (sample.run_ms - startup_ms) * factor + 0.5);
}

std::vector<Millis> possible_run_times(const SubmissionPlan& plan, const SectionTimings& timings,
                                       const WorkflowSection& section) {
  const auto jobs = plan.workflow.jobs.begin();
  const auto longest =
      std::ranges::max_element(jobs + section.first_job, jobs + section.end_job, {}, &WorkflowJob::share_of_chunk);
  std::vector<Millis> times;
  for (const RunSample& sample : *timings.runs) {
    times.push_back(timings.run_time(sample, plan, static_cast<JobIndex>(longest - jobs)));
  }
  return times;
}

}  // namespace rackcast

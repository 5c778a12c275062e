#include "climate/forecast/draws.hpp"

#include <boost/random/uniform_01.hpp>
#include <boost/random/uniform_int_distribution.hpp>

#include "base/random.hpp"

namespace rackcast {
namespace {

// 1 for all but a short last split. The splits before that one share the rest of the chunk equally.
double part_of_full_split(const WorkflowJob& job) {
  if (job.splits < 2 || job.split < job.splits) return 1;
  return job.share_of_chunk * (job.splits - 1) / (1 - job.share_of_chunk);
}

}  // namespace

Draws::Draws(const SubmissionPlan& plan, const Timings& timings, std::int64_t seed, std::size_t run)
    : plan_(plan),
      timings_(timings),
      generator_(SplitMix64(stream_seed(seed, Chance::forecast) + run)()),
      share_of_load_(boost::random::uniform_01<double>()(generator_)),
      next_(plan.workflow.jobs.size()) {
  for (JobIndex job = 0; job < next_.size(); ++job) draw_again(job);
}

std::size_t Draws::position_below(std::size_t count) {
  return count == 1 ? 0 : boost::random::uniform_int_distribution<std::size_t>(0, count - 1)(generator_);
}

void Draws::draw_again(JobIndex job) {
  const WorkflowJob& drawn_for = plan_.workflow.jobs[job];
  const SectionTimings& section = timings_.sections[drawn_for.section];
  const RunSample& sample = (*section.runs)[position_below(section.runs->size())];
  double scale = drawn_for.chunk != 0 && sample.years > 0 ? plan_.years_of(job) / sample.years : section.scale;
  if (section.is_for_full_splits) scale *= part_of_full_split(drawn_for);
  next_[job].run_time = millis_or_never(sample.run_ms * scale + 0.5);
  if (section.waits) next_[job].wait = (*section.waits)[position_below(section.waits->size())];
}

}  // namespace rackcast

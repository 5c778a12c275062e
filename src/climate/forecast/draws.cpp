#include "climate/forecast/draws.hpp"

#include <boost/random/uniform_01.hpp>
#include <boost/random/uniform_int_distribution.hpp>

#include "base/random.hpp"

namespace rackcast {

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
  const SectionTimings& section = timings_.sections[plan_.workflow.jobs[job].section];
  if (!section.runs) return;
  next_[job].run_time = section.run_time((*section.runs)[position_below(section.runs->size())], plan_, job);
  if (section.waits) next_[job].wait = (*section.waits)[position_below(section.waits->size())];
}

Millis Draws::run_time_beyond(JobIndex job, Millis elapsed) {
  const SectionTimings& section = timings_.sections[plan_.workflow.jobs[job].section];
  std::vector<Millis> longer;
  for (const RunSample& sample : *section.runs) {
    if (const Millis time = section.run_time(sample, plan_, job); time > elapsed) longer.push_back(time);
  }
  return longer.empty() ? elapsed : longer[position_below(longer.size())];
}

}  // namespace rackcast

#include "climate/metrics/doubts.hpp"

#include <algorithm>
#include <cmath>

#include "base/text.hpp"
#include "base/time.hpp"

namespace rackcast {

void warn_of_absurd_times(const History& history, std::span<const CountedJob> jobs, Warnings& warnings) {
  const double year_s = in_seconds(one_year);
  const auto longer_s = [](const CountedJob& job) { return std::max(job.queue_s, job.run_s()); };
  const auto is_absurd = [&](const CountedJob& job) { return longer_s(job) > 10 * year_s; };
  const auto first = std::ranges::find_if(jobs, is_absurd);
  if (first == jobs.end()) return;
  warnings.add(Place{history.source},
               fmt("the job {} {} for {} years ({} in all); leave an unknown time empty, since 0 is a time too",
                   in_quotes(history.names[first->name]), first->queue_s > first->run_s() ? "queued" : "ran",
                   std::llround(longer_s(*first) / year_s),
                   count_of(static_cast<std::size_t>(std::ranges::count_if(jobs, is_absurd)), "such job")));
}

void warn_of_assumptions(const History& history, std::span<const CountedJob> jobs, const MetricsOptions& options,
                         Warnings& warnings) {
  const Place place{history.source};
  const std::optional<NameTable::Id> post = history.sections.find(to_upper(options.post_section));
  const auto lacks_submit = [&](const CountedJob& job) {
    return !job.has_submit_time && (job.is_sim || job.section == post);
  };
  if (const auto first = std::ranges::find_if(jobs, lacks_submit); first != jobs.end()) {
    warnings.add(place, fmt("the job {} has no submit time ({} in all); its queue time is taken as 0, so ASYPD may be "
                            "too high",
                            in_quotes(history.names[first->name]),
                            count_of(static_cast<std::size_t>(std::ranges::count_if(jobs, lacks_submit)), "such job")));
  }
  if (history.configuration) return;
  const std::optional<NameTable::Id> sim = history.sections.find(to_upper(options.sim_section));
  const auto guessed = std::ranges::find_if(history.attempts, [&](const JobAttempt& attempt) {
    return attempt.section == sim && attempt.chunk > 0 && attempt.split > 1 && attempt.splits == 0;
  });
  if (guessed == history.attempts.end()) return;
  warnings.add(place, fmt("the job {} is read as split {} of chunk {}, and the highest split of a chunk as its number "
                          "of splits; give --conf if a member is a number, or if a chunk is unfinished",
                          in_quotes(history.names[guessed->name]), guessed->split, guessed->chunk));
}

}  // namespace rackcast

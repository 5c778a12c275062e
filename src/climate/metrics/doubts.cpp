#include "climate/metrics/doubts.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "base/text.hpp"
#include "base/time.hpp"

namespace rackcast {
namespace {

void warn_of_timeless_jobs(const History& history, const MetricsOptions& options, Warnings& warnings) {
  const std::array sections{history.sections.find(to_upper(options.post_section)), history.sections.find("TRANSFER"),
                            history.sections.find("CLEAN")};
  const auto is_timeless = [&](const JobAttempt& attempt) {
    return attempt.is_last && attempt.is_completed && !(attempt.start_s && attempt.finish_s >= attempt.start_s) &&
           std::ranges::contains(sections, std::optional(attempt.section));
  };
  const auto first = std::ranges::find_if(history.attempts, is_timeless);
  if (first == history.attempts.end()) return;
  const auto count = static_cast<std::size_t>(std::ranges::count_if(history.attempts, is_timeless));
  warnings.add(Place{history.source},
               fmt("the completed job {} {}, and is left out ({} in all)", in_quotes(history.names[first->name]),
                   first->start_s && first->finish_s ? "ends before it starts" : "lacks its start or its finish",
                   count_of(count, "such job")));
}

}  // namespace

void refuse_absurd_times(const History& history, std::span<const CountedJob> jobs) {
  // A real record has no job that waited or ran from the first day of 1970 into this century.
  const auto leaps = [](double from_s, double to_s) { return std::abs(from_s) < in_seconds(one_day) && to_s > 1e9; };
  for (const CountedJob& job : jobs) {
    const bool has_run_leap = leaps(job.start_s, job.finish_s);
    if (!has_run_leap && !leaps(job.start_s - job.queue_s, job.start_s)) continue;
    throw InputError(Place{history.source},
                     fmt("the job {} {} for {} years; leave an unknown time empty, since 0 is a time too",
                         in_quotes(history.names[job.name]), has_run_leap ? "ran" : "queued",
                         std::llround((has_run_leap ? job.run_s() : job.queue_s) / in_seconds(one_year))));
  }
}

void warn_of_differing_cpus(const History& history, std::span<const CountedJob> jobs, Warnings& warnings) {
  std::int64_t fewest = INT64_MAX;
  std::int64_t most = 0;
  for (const CountedJob& job : jobs) {
    if (!job.is_sim || job.cpus == 0) continue;
    fewest = std::min(fewest, job.cpus);
    most = std::max(most, job.cpus);
  }
  if (fewest >= most) return;
  warnings.add(
      Place{history.source},
      fmt("the model's jobs recorded differing CPUs, from {} to {}, but CHSY and the core hours use one size for "
          "all; CHSY_allocated uses each job's own",
          with_thousands(fewest), with_thousands(most)));
}

void warn_of_assumptions(const History& history, std::span<const CountedJob> jobs, const MetricsOptions& options,
                         Warnings& warnings) {
  warn_of_timeless_jobs(history, options, warnings);
  const Place place{history.source};
  const std::optional<NameTable::Id> post = history.sections.find(to_upper(options.post_section));
  const auto lacks_submit = [&](const CountedJob& job) {
    return !job.has_submit_time && (job.is_sim || job.section == post);
  };
  const auto first = std::ranges::find_if(jobs, lacks_submit);
  // Without any submit time, the figures that need one are unknown.
  if (first != jobs.end() && std::ranges::any_of(jobs, &CountedJob::has_submit_time)) {
    warnings.add(place, fmt("the job {} has no submit time ({} in all); it is taken to have started at once, as a "
                            "retry in the same allocation does",
                            in_quotes(history.names[first->name]),
                            count_of(std::ranges::count_if(jobs, lacks_submit), "such job")));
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

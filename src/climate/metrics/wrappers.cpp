#include "climate/metrics/wrappers.hpp"

#include <algorithm>
#include <vector>

#include "base/reporter.hpp"

namespace rackcast {
namespace {

// For each wrapper number, whether it holds jobs of two or more names. Most batch jobs hold one.
std::vector<bool> wrappers_with_several_jobs(std::span<const JobAttempt> attempts) {
  std::uint32_t highest = 0;
  for (const JobAttempt& attempt : attempts) highest = std::max(highest, attempt.wrapper);
  std::vector<std::optional<NameTable::Id>> first_name(std::size_t{highest} + 1);
  std::vector<bool> has_several(first_name.size());
  for (const JobAttempt& attempt : attempts) {
    if (attempt.wrapper == 0) continue;
    std::optional<NameTable::Id>& first = first_name[attempt.wrapper];
    if (!first) first = attempt.name;
    if (*first != attempt.name) has_several[attempt.wrapper] = true;
  }
  return has_several;
}

}  // namespace

void discount_waits_in_wrappers(std::span<const JobAttempt> attempts, std::span<CountedJob> jobs,
                                const std::stop_token& stop) {
  struct Finish {
    std::pair<std::uint32_t, double> wrapper_and_time;
    NameTable::Id name;
  };
  const std::vector<bool> has_several = wrappers_with_several_jobs(attempts);
  std::vector<Finish> finishes;
  for (const JobAttempt& attempt : attempts) {
    if (has_several[attempt.wrapper] && attempt.finish_s) {
      finishes.push_back({{attempt.wrapper, *attempt.finish_s}, attempt.name});
    }
  }
  throw_if_stopped(stop);
  std::ranges::sort(finishes, {}, &Finish::wrapper_and_time);
  for (CountedJob& job : jobs) {
    if (!has_several[job.wrapper]) continue;
    throw_if_stopped(stop);
    auto later = std::ranges::upper_bound(finishes, std::pair(job.wrapper, job.start_s), {}, &Finish::wrapper_and_time);
    while (later != finishes.begin()) {
      const Finish& finish = *--later;
      if (finish.wrapper_and_time.first != job.wrapper) break;
      if (finish.name == job.name) continue;
      job.queue_s = std::min(job.queue_s, seconds_between(finish.wrapper_and_time.second, job.start_s));
      job.followed_in_wrapper = true;
      break;
    }
  }
}

void share_energy_of_wrappers(std::span<const JobAttempt> attempts, std::span<CountedJob> jobs) {
  struct Whole {
    double energy_j = 0;
    double run_s = 0;
    double jobs = 0;
  };
  const std::vector<bool> has_several = wrappers_with_several_jobs(attempts);
  std::vector<Whole> wholes(has_several.size());
  for (const JobAttempt& attempt : attempts) {
    if (!attempt.holds_whole_energy || !has_several[attempt.wrapper]) continue;
    wholes[attempt.wrapper].energy_j = std::max(wholes[attempt.wrapper].energy_j, attempt.energy_j);
  }
  for (const CountedJob& job : jobs) {
    wholes[job.wrapper].run_s += job.run_s();
    wholes[job.wrapper].jobs += 1;
  }
  for (CountedJob& job : jobs) {
    const Whole& whole = wholes[job.wrapper];
    if (whole.energy_j == 0) continue;
    job.energy_j = whole.run_s > 0 ? whole.energy_j * job.run_s() / whole.run_s : whole.energy_j / whole.jobs;
  }
}

}  // namespace rackcast

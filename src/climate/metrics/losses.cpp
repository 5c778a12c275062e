#include "climate/metrics/losses.hpp"

#include <algorithm>
#include <span>
#include <utility>

#include "climate/history/over_time.hpp"
#include "climate/metrics/counted_jobs.hpp"
#include "climate/metrics/critical_path.hpp"
#include "climate/metrics/metrics.hpp"

namespace rackcast {
namespace {

constexpr std::size_t most_jobs_blamed = 5;

using AttemptList = std::span<const JobAttempt* const>;

// How much of the time from `from_s` to `to_s` lies within any of the attempts, which are in the order of time.
double time_within_attempts_s(AttemptList attempts, double from_s, double to_s) {
  double within_s = 0;
  for (const JobAttempt* attempt : attempts) {
    if (!attempt->first_time_s()) continue;
    const double begin_s = std::max(from_s, *attempt->first_time_s());
    const double end_s = std::min(to_s, *attempt->last_time_s());
    if (end_s <= begin_s) continue;
    within_s += seconds_between(begin_s, end_s);
    from_s = end_s;
  }
  return within_s;
}

PathStep step_of(const Metrics& metrics, std::size_t position, double from_s, AttemptList earlier) {
  const CountedJob& job = metrics.jobs[position];
  const double started_s = std::max(from_s, job.start_s);
  const double queued_s = std::max(from_s, job.start_s - job.queue_s);
  const AttemptList own = std::ranges::equal_range(earlier, job.name, {}, &JobAttempt::name);
  const double failed_s = time_within_attempts_s(own, from_s, queued_s);
  return {.job = position,
          .run_s = seconds_between(started_s, job.finish_s),
          .queue_s = seconds_between(queued_s, started_s),
          .failed_s = failed_s,
          .idle_s = std::max(0.0, seconds_between(from_s, queued_s) - failed_s)};
}

void follow_critical_path(Losses& losses, const History& history, const Metrics& metrics, AttemptList earlier,
                          const std::stop_token& stop) {
  const Figure first_start_s = metrics.first_start_s();
  if (!first_start_s) return;
  LostTime sums;
  double from_s = *first_start_s;
  for (const std::size_t position : critical_path_of(history, metrics, from_s, stop)) {
    const PathStep& step = losses.critical_path.emplace_back(step_of(metrics, position, from_s, earlier));
    (metrics.jobs[position].is_sim ? sums.sim_run_s : sums.other_run_s) += step.run_s;
    sums.queue_s += step.queue_s;
    sums.failed_s += step.failed_s;
    sums.idle_s += step.idle_s;
    from_s = metrics.jobs[position].finish_s;
  }
  sums.span_s = seconds_between(*first_start_s, from_s);
  losses.lost_time = sums;
}

WastedAttempts wasted_attempts(const History& history, AttemptList earlier) {
  const WorkflowExtent workflow(history);
  WastedAttempts wasted;
  const auto add = [&](const JobAttempt& attempt) {
    const std::optional<double> run_s = run_time_s(attempt);
    if (!run_s || *run_s < 0 || !workflow.holds(attempt)) return;
    ++wasted.attempts;
    wasted.run_s += *run_s;
    if (attempt.cpus == 0) wasted.core_hours.reset();
    if (wasted.core_hours) *wasted.core_hours += static_cast<double>(attempt.cpus) * *run_s / 3600;
  };
  for (const JobAttempt* attempt : earlier) add(*attempt);
  for (const JobAttempt& attempt : history.attempts) {
    if (attempt.is_last && attempt.has_failed) add(attempt);
  }
  return wasted;
}

std::vector<std::size_t> slowest_jobs(const Metrics& metrics) {
  std::vector<std::size_t> positions;
  for (std::size_t position = 0; position < metrics.jobs.size(); ++position) {
    if (metrics.considers(metrics.jobs[position])) positions.push_back(position);
  }
  std::vector<std::size_t> slowest(std::min(positions.size(), most_jobs_blamed));
  const auto order = [&](std::size_t position) {
    return std::pair(-metrics.jobs[position].run_s() / metrics.jobs[position].years, position);
  };
  std::ranges::partial_sort_copy(positions, slowest, {}, order, order);
  return slowest;
}

}  // namespace

std::vector<PathStep> Losses::worst_steps() const {
  std::vector<PathStep> worst(std::min(critical_path.size(), most_jobs_blamed));
  const auto order = [](const PathStep& step) { return std::pair(-step.lost_s(), step.job); };
  std::ranges::partial_sort_copy(critical_path, worst, {}, order, order);
  std::erase_if(worst, [](const PathStep& step) { return step.lost_s() == 0; });
  return worst;
}

Losses losses_of(const History& history, const Metrics& metrics, const std::stop_token& stop) {
  const std::vector<const JobAttempt*> earlier = earlier_attempts(history.attempts, metrics.names.size());
  Losses losses{.wasted = wasted_attempts(history, earlier), .slowest = slowest_jobs(metrics)};
  follow_critical_path(losses, history, metrics, earlier, stop);
  return losses;
}

}  // namespace rackcast

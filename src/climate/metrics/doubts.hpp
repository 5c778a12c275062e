#pragma once

#include <span>

#include "base/reporter.hpp"
#include "climate/metrics/counted_jobs.hpp"

namespace rackcast {

// Refuses a wait or a run of decades, which comes from a 0 that stands for an unknown time.
void refuse_absurd_times(const History& history, std::span<const CountedJob> jobs);

// Warns where the figures rest on a queue time or a number of splits that the history does not hold, or lack
// a job without a run time that `not_considered` does not list.
void warn_of_assumptions(const History& history, std::span<const CountedJob> jobs, const MetricsOptions& options,
                         Warnings& warnings);

// CHSY uses one k for all SIM jobs, which is wrong for some of them if they ran at several sizes.
void warn_of_differing_cpus(const History& history, std::span<const CountedJob> jobs, Warnings& warnings);

}  // namespace rackcast

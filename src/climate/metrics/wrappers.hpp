#pragma once

#include <span>
#include <stop_token>

#include "climate/history/history.hpp"
#include "climate/metrics/counted_jobs.hpp"

namespace rackcast {

// A wrapper is one batch job that runs several jobs, all recorded with its submit time and some with its energy.

// Shortens the queue time of a job that waited inside its wrapper for another job.
void discount_waits_in_wrappers(std::span<const JobAttempt> attempts, std::span<CountedJob> jobs,
                                const std::stop_token& stop);

// Where a row holds a wrapper's whole energy, divides that among the wrapper's jobs by run time.
void share_energy_of_wrappers(std::span<const JobAttempt> attempts, std::span<CountedJob> jobs);

}  // namespace rackcast

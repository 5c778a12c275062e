#pragma once

#include <cstddef>
#include <stop_token>
#include <vector>

#include "climate/history/history.hpp"
#include "climate/metrics/metrics.hpp"

namespace rackcast {

// The chain of jobs that decided when the experiment ended, as positions in `metrics.jobs`, in the order of time.
//
// It is followed back from the job that ends RSYPD, or else from the SIM job that finished last. Each step goes to the
// parent that finished last, since that is the one for which the job had to wait. The path stops where no parent
// finished after `first_start_s`. If the history has no configuration that expands, the path holds only SIM jobs, each
// the child of the one before it in its member.
//
// `metrics` must have its jobs and its figures, and at least one SIM job.
[[nodiscard]] std::vector<std::size_t> critical_path_of(const History& history, const Metrics& metrics,
                                                        double first_start_s, const std::stop_token& stop);

}  // namespace rackcast

#pragma once

#include <span>

#include "climate/metrics/counted_jobs.hpp"

namespace rackcast {

// Flags the SIM jobs whose run time is more than seven robust deviations from the median.
void flag_outliers(std::span<CountedJob> jobs);

}  // namespace rackcast

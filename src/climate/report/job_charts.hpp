#pragma once

#include <cstddef>
#include <stop_token>

#include "climate/metrics/metrics.hpp"
#include "io/json/json_writer.hpp"

namespace rackcast {

// The data of a history's charts, as one object: SYPD by chunk, the timeline, and where the wall time went.
// Each chart shows about `most_jobs` jobs, but the sums are over all jobs.
void put_job_charts(JsonWriter& json, const Metrics& metrics, std::size_t most_jobs, const std::stop_token& stop);

}  // namespace rackcast

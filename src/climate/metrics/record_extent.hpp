#pragma once

#include <cstddef>
#include <span>

#include "climate/history/history.hpp"
#include "climate/metrics/counted_jobs.hpp"

namespace rackcast {

// How long an experiment went on, and how many of its simulations ran side by side.
struct RecordExtent {
  // The first and the last known time of any attempt, failed ones too. Both are 0 if no time is known.
  double first_s = 0;
  double last_s = 0;
  std::size_t members = 0;  // Those with a SIM job that counts. Each start date of a member is one.
};

[[nodiscard]] RecordExtent extent_of_record(const History& history, std::span<const CountedJob> jobs);

}  // namespace rackcast

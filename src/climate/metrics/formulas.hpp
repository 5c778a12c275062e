#pragma once

#include <cstddef>
#include <optional>

#include "climate/workflow/calendar.hpp"

namespace rackcast {

// Empty where an input is missing. An unknown figure is never 0.
using Figure = std::optional<double>;

// Sums over C, the SIM jobs that count. For the figures of one job, they are sums over that job alone.
struct SimSums {
  std::size_t jobs = 0;
  double years = 0;    // Σy
  double run_s = 0;    // Σr
  double queue_s = 0;  // Σq
  // Over the jobs whose energy is known.
  std::size_t jobs_with_energy = 0;
  double energy_j = 0;
  double years_with_energy = 0;
  // Over the jobs whose CPUs are recorded.
  double cpu_s = 0;
  double years_with_cpus = 0;

  // An energy or a count of CPUs of 0 is unknown.
  void add(double job_years, double job_queue_s, double job_run_s, double job_energy_j, double job_cpus);
};

// What the formulas need besides the sums.
struct Circumstances {
  Figure cores;             // k, the parallelization.
  Figure post_s;            // p, the mean of q + r over the POST jobs.
  Figure span_s;            // t_f - t_s, from the first SIM start to the last TRANSFER or CLEAN finish.
  Figure carbon_g_per_mwh;  // CF
  Figure pue;
  bool has_queue_times = true;  // False if the record has the submit time of no SIM job.
};

struct Figures {
  Figure sypd;
  Figure asypd;
  Figure asypd_without_post;
  Figure rsypd;
  Figure chsy;
  Figure chsy_allocated;
  Figure jpsy;
  Figure core_hours;
  Figure energy_j;           // Unknown unless every job has a reading.
  Figure recorded_energy_j;  // Of the jobs that have one.
  Figure footprint_g;
};

// y, for a job that simulates that part of a chunk.
[[nodiscard]] double simulated_years(ChunkLength length, double share_of_chunk);

[[nodiscard]] Figures figures_of(const SimSums& sums, const Circumstances& given);

}  // namespace rackcast

#pragma once

#include <cstddef>
#include <stop_token>
#include <string>
#include <string_view>
#include <vector>

#include "base/reporter.hpp"
#include "climate/history/history.hpp"
#include "climate/metrics/counted_jobs.hpp"
#include "climate/metrics/formulas.hpp"
#include "climate/metrics/losses.hpp"
#include "climate/metrics/options.hpp"
#include "climate/metrics/platform.hpp"

namespace rackcast {

// Sums over the jobs of one section that count. What is unknown adds 0.
struct SectionSums {
  std::string name;
  std::size_t jobs = 0;
  double queue_s = 0;
  double run_s = 0;
  double core_hours = 0;  // Of the recorded CPUs.
  double energy_j = 0;
  // Whether every job has the quantity recorded.
  bool has_submit_times = true;
  bool has_cpus = true;
  bool has_energy = true;
};

// How long an experiment went on, and how many of its simulations ran side by side.
struct RecordExtent {
  // The first and the last known time of any attempt, failed ones too. Both are 0 if no time is known.
  double first_s = 0;
  double last_s = 0;
  std::size_t members = 0;  // Those with a SIM job that counts. Each start date of a member is one.
};

// Something to know when reading the figures.
struct MetricsNote {
  std::string_view code;
  std::string sentence;
};

// Everything that `rackcast metrics` reports.
struct Metrics {
  Figures figures;
  SimSums sums;
  Circumstances circumstances;
  PlatformInfo platform;
  std::string sim_section;  // In upper case, as the next two are.
  std::string post_section;
  std::string end_section;  // TRANSFER or CLEAN.
  bool drops_outliers = false;
  RecordExtent extent;

  std::vector<CountedJob> jobs;      // Of every section, by name.
  std::vector<LeftOutJob> left_out;  // By name.
  NameTable names;
  NameTable section_names;
  std::vector<SectionSums> sections;  // By name.
  Losses losses;

  std::vector<MetricsNote> notes;
  std::string error;  // Of the parallelization; the other figures hold.

  // Whether the job is in C, over which the experiment's figures are summed.
  [[nodiscard]] bool considers(const CountedJob& job) const {
    return job.is_sim && !(drops_outliers && job.is_outlier);
  }
  // t_s, the first start of a job in C.
  [[nodiscard]] Figure first_start_s() const;
  // For a SIM job or a job with a chunk.
  [[nodiscard]] Figures figures_of_job(const CountedJob& job) const;
};

// Refuses a history whose jobs need a chunk length that nothing gives.
[[nodiscard]] Metrics compute_metrics(History history, const MetricsOptions& options, Warnings& warnings,
                                      const std::stop_token& stop = {});

}  // namespace rackcast

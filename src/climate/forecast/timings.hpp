#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <vector>

#include "climate/forecast/plan.hpp"

namespace rackcast {

// A run time that can be drawn.
struct RunSample {
  double run_ms = 0;
  double years = 0;   // The y of the job that took so long; 0 if unknown.
  double year_s = 1;  // What the scaling curve gives for that job's size; 1 without a curve.
  double cores = 0;   // That size, for a SIM job; 0 if unknown.
};

// Where the jobs of one section get their times and energy.
struct SectionTimings {
  std::shared_ptr<const std::vector<RunSample>> runs;  // Null if the section has no job left to run.
  double scale = 1;                                    // For a sample whose y is unknown.
  bool is_for_full_splits = false;  // The time was given, so a short last split takes its part of it.
  double startup_ms = 0;            // The part of a run time that grows neither with y nor with the size.
  double year_s = 1;                // What the scaling curve gives for the planned size; 1 without a curve.
  std::shared_ptr<const std::vector<Millis>> waits;  // Null without a queue, and on a machine.
  double power_w = 0;                                // 0 if unknown.

  // The time that `job` takes if it draws `sample`, at its own length and size.
  [[nodiscard]] Millis run_time(const RunSample& sample, const SubmissionPlan& plan, JobIndex job) const;
};

struct Timings {
  std::vector<SectionTimings> sections;
  bool draws_from_history = false;
  bool follows_size = false;    // SIM's run time comes by way of a scaling curve.
  std::size_t pilot_jobs = 0;   // How many recorded jobs SIM can draw.
  std::optional<double> error;  // e, of SIM's run time; see ranges.hpp.
};

// The run time of the section's longest job for each sample. The section must have jobs and samples.
[[nodiscard]] std::vector<Millis> possible_run_times(const SubmissionPlan& plan, const SectionTimings& timings,
                                                     const WorkflowSection& section);

}  // namespace rackcast

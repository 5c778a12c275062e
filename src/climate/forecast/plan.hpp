#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "base/time.hpp"
#include "climate/metrics/options.hpp"
#include "climate/metrics/platform.hpp"
#include "climate/workflow/workflow.hpp"

namespace rackcast {

inline constexpr std::int64_t no_job_limit = INT64_MAX;

// When a job may be submitted: while its platform has fewer batch jobs than these.
struct JobLimits {
  std::uint32_t platform = 0;
  std::int64_t total = no_job_limit;
  std::int64_t waiting = no_job_limit;
  bool operator==(const JobLimits&) const = default;
};

struct SectionPlan {
  bool queues = true;
  std::uint32_t limits = 0;  // In `SubmissionPlan::limits`.
  std::optional<std::uint32_t> wrapper;
  Millis wallclock{0};
  std::int64_t retrials = 0;
  Parallelization size;
};

// A wrapper, for the jobs of one platform.
struct WrapperPlan {
  bool is_vertical = true;
  std::size_t fewest_jobs = 2;
  std::size_t most_jobs = SIZE_MAX;
  Millis longest = never;                       // Of a vertical one.
  std::int64_t most_processors = no_job_limit;  // Of a horizontal one.
  std::vector<JobIndex> jobs;                   // In the order in which they are packed.
};

// All that a configuration says about how its jobs are handed to a machine. Every run of a variant shares it.
struct SubmissionPlan {
  Workflow workflow;
  Millis round{0};
  std::vector<SectionPlan> sections;
  std::vector<JobLimits> limits;  // Each differs from the others.
  std::size_t platform_count = 0;
  std::vector<WrapperPlan> wrappers;
  std::vector<std::uint32_t> rank_in_wrapper;  // Of each job, in its wrapper's `jobs`; empty without wrappers.

  [[nodiscard]] const SectionPlan& of(JobIndex job) const { return sections[workflow.jobs[job].section]; }
  // y, for a job that simulates.
  [[nodiscard]] double years_of(JobIndex job) const;
};

[[nodiscard]] SubmissionPlan plan_submission(const Configuration& configuration, const MetricsOptions& options,
                                             const Sinks& sinks);

// False for LOCAL and for a platform of TYPE ps, which start a job at once.
[[nodiscard]] bool section_queues(const Configuration& configuration, std::string_view section);

// What the options say about a section: the size of a node holds for all, and the rest for SIM alone.
[[nodiscard]] ResourceRequest given_resources(const MetricsOptions& options, std::string_view section);

}  // namespace rackcast

#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/time.hpp"
#include "climate/forecast/limit_settings.hpp"
#include "climate/metrics/options.hpp"
#include "climate/metrics/platform.hpp"
#include "climate/workflow/workflow.hpp"

namespace rackcast {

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
  RetryDelay retry_delay;
  std::int64_t most_in_pack = no_job_limit;  // The section's own MAX_WRAPPED.
  std::int64_t processors_in_pack = 0;       // What a job counts against MAX_PROCESSORS.
  Parallelization size;
  std::optional<std::int64_t> occupied_cores;  // With threads and whole nodes.
  bool lacks_node_size = false;  // Its jobs may take whole nodes, but `occupied_cores` cannot be rounded up to them.
  std::string platform;          // On which its jobs run, which may be a SERIAL_PLATFORM.
};

enum class WrapperType : std::uint8_t {
  vertical,             // One chain of jobs, which run in turn.
  horizontal,           // Jobs side by side.
  vertical_horizontal,  // Chains side by side, each at its own pace.
  horizontal_vertical,  // Stages of jobs side by side. A stage begins when all of the one before have ended.
};

// Whether jobs may go although they are too few for a pack: always, once a job of the wrapper has failed, or never.
enum class WrapperPolicy : std::uint8_t { flexible, mixed, strict };

// A wrapper, for the jobs of one platform.
struct WrapperPlan {
  std::string path;  // "WRAPPERS.NAME"
  WrapperType type = WrapperType::vertical;
  WrapperPolicy policy = WrapperPolicy::flexible;
  std::size_t fewest_jobs = 2;
  std::size_t fewest_in_turn = 1;  // Above 1 only for a mixed type, like the next.
  std::size_t fewest_abreast = 1;
  std::size_t most_in_turn = 1;
  std::size_t most_abreast = 1;
  Millis longest = never;                       // For jobs in turn.
  std::int64_t most_processors = no_job_limit;  // For jobs side by side.
  std::int64_t extra_wallclocks = 0;            // EXTEND_WALLCLOCK
  std::vector<JobIndex> jobs;                   // In the order in which they are packed.

  [[nodiscard]] bool is_mixed() const { return type != WrapperType::vertical && type != WrapperType::horizontal; }
};

// A job that is running at time 0.
struct RunningJob {
  JobIndex job = 0;
  Millis elapsed{0};
  Millis queue{0};
  Millis wallclock{0};  // With which it was submitted.
};

// How far an experiment has come at time 0. Both lists are empty for one that has not begun.
struct StartingState {
  std::vector<bool> is_done;                     // For each job.
  std::vector<std::vector<RunningJob>> running;  // By batch job.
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
  StartingState start;

  [[nodiscard]] const SectionPlan& of(JobIndex job) const { return sections[workflow.jobs[job].section]; }
  [[nodiscard]] bool is_done(JobIndex job) const { return !start.is_done.empty() && start.is_done[job]; }
  // Whether the section has a job that is not done at time 0.
  [[nodiscard]] bool has_work(const WorkflowSection& section) const;
  // y, for a job that simulates.
  [[nodiscard]] double years_of(JobIndex job) const;
};

[[nodiscard]] SubmissionPlan plan_submission(const Configuration& configuration, const MetricsOptions& options,
                                             const Reporter& reporter);

// False for LOCAL and for a platform of TYPE ps, which start a job at once.
[[nodiscard]] bool section_queues(const Configuration& configuration, std::string_view section);

// What the options say about a section: the size of a node holds for all, and the rest for SIM alone.
[[nodiscard]] ResourceRequest given_resources(const MetricsOptions& options, std::string_view section);

}  // namespace rackcast

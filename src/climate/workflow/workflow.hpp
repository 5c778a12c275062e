#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <stop_token>
#include <string>
#include <string_view>
#include <vector>

#include "climate/workflow/calendar.hpp"
#include "climate/workflow/configuration.hpp"

namespace rackcast {

inline constexpr std::size_t most_workflow_jobs = 2'000'000;
inline constexpr std::size_t most_workflow_edges = 20'000'000;

// A position in `Workflow::jobs`.
using JobIndex = std::uint32_t;

// What a section has one job for.
enum class Running : std::uint8_t { once, date, member, chunk };
[[nodiscard]] std::string_view name_of(Running running);

struct WorkflowSection {
  std::string name;
  Running running = Running::once;
  JobIndex first_job = 0;
  JobIndex end_job = 0;

  [[nodiscard]] bool has_jobs() const { return first_job < end_job; }
};

// Each coordinate counts from 1, and is 0 if the job does not have it.
struct WorkflowJob {
  std::uint32_t section = 0;
  std::int32_t date = 0;
  std::int32_t member = 0;
  std::int32_t chunk = 0;
  std::int32_t split = 0;
  std::int32_t splits = 0;
  double share_of_chunk = 1;  // The part of its chunk that the job simulates.
};

// The job at the other end of an edge.
struct JobLink {
  JobIndex job : 31;
  std::uint32_t needs_only_start : 1;  // The child may start once the parent has started.
};

// The links of each job, by rising index.
struct JobLinks {
  std::vector<std::uint32_t> offsets{0};
  std::vector<JobLink> links;

  [[nodiscard]] std::span<const JobLink> operator[](std::size_t job) const {
    return std::span(links).subspan(offsets[job], offsets[job + 1] - offsets[job]);
  }
  // Turns links to parents into links to children. `order` has every job, in the order in which each job's children are
  // listed.
  [[nodiscard]] JobLinks reversed(std::span<const JobIndex> order) const;
};

// The graph of an Autosubmit experiment. It has no cycle, and no two jobs with one name.
struct Workflow {
  std::string expid;
  std::vector<std::string> dates;  // As in job names.
  std::vector<std::string> members;
  ChunkLength chunk_length;
  std::vector<WorkflowSection> sections;  // In the order of JOBS.
  std::vector<WorkflowJob> jobs;          // By section, date, member, chunk and split.
  JobLinks parents;
  JobLinks children;
  std::vector<std::uint32_t> depths;  // Each job's depth is greater than the depths of its parents.

  [[nodiscard]] std::string job_name(JobIndex job) const;
  // The position of a section in `sections`. The name may be in any letter case.
  [[nodiscard]] std::optional<std::uint32_t> section_called(std::string_view name) const;
  [[nodiscard]] std::vector<JobIndex> all_jobs() const;
};

[[nodiscard]] Workflow expand_workflow(const Configuration& configuration, Warnings& warnings,
                                       const std::stop_token& stop = {});

// Hands over, piece by piece, CSV with the sorted lines `parent,child`, and `,NAME` for a job without parents.
void write_edge_list(const Workflow& workflow, const std::function<void(std::string_view)>& write);

// For each section, the other sections in which its jobs have parents, and itself if they have some there.
[[nodiscard]] std::vector<std::vector<std::string>> parent_sections(const Workflow& workflow);

}  // namespace rackcast

#pragma once

#include <array>
#include <chrono>
#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "climate/workflow/workflow.hpp"

namespace rackcast {

enum Axis : std::uint8_t { date_axis, member_axis, chunk_axis, split_axis };

// Where the jobs of one section lie. A cell is one date, member and chunk, and holds the splits of one job.
struct SectionLayout {
  // The dates, members and chunks that have a job, in rising order. A coordinate that the jobs lack has only 0.
  std::array<std::vector<std::int32_t>, 3> coordinates{{{0}, {0}, {0}}};
  std::vector<JobIndex> first_job_of_cell;  // One more entry marks the end of the last cell.
  bool is_for_reruns_only = false;          // Such a section has no jobs, and no section depends on it.

  [[nodiscard]] bool has(Axis axis) const { return coordinates[axis].empty() || coordinates[axis].front() != 0; }
  [[nodiscard]] std::size_t cell(std::size_t date, std::size_t member, std::size_t chunk) const {
    return (date * coordinates[member_axis].size() + member) * coordinates[chunk_axis].size() + chunk;
  }
};

// A workflow with its jobs, before it has edges.
struct JobLayout {
  Workflow workflow;
  std::vector<std::chrono::sys_seconds> start_dates;
  std::int32_t first_chunk = 1;
  std::int32_t last_chunk = 1;
  std::vector<SectionLayout> sections;
  std::map<std::string, std::uint32_t, std::less<>> section_named;
};

[[nodiscard]] JobLayout lay_out_jobs(const Configuration& configuration, Warnings& warnings,
                                     const std::stop_token& stop);

}  // namespace rackcast

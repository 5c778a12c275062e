#pragma once

#include <cstddef>
#include <deque>
#include <string>
#include <string_view>

#include "base/reporter.hpp"
#include "base/time.hpp"
#include "traces/import/imported_workload.hpp"

namespace rackcast {

// A row of sacct that held nodes: one run of a job, of a task of an array, or of a component of a heterogeneous job.
struct SacctAllocation {
  JobRecord job;  // Its name, wait and load are filled in once all rows have been read.
  std::string_view id;
  std::string_view cluster;
  std::string_view partition;
  std::size_t line = 0;
  Millis start{};
  Millis end{};
  double cpu_time_ms = 0;  // 0 if it is not recorded.

  // What the rows of its steps show.
  bool has_batch_step = false;
  double other_steps_cpu_time_ms = 0;
};

struct SacctStep {
  std::string_view job_id;
  std::string_view cluster;
  Millis start{};
  double cpu_time_ms = 0;
  bool is_batch = false;
};

// The rows of a dump, in its order. The rows borrow the dump's text.
struct SacctLog {
  std::deque<SacctAllocation> allocations;
  std::deque<SacctStep> steps;
};

// Makes one task of the rows that belong to one run of a job, wherever in the dump they stand.
void add_sacct_jobs(SacctLog log, const std::string& file, ImportedWorkload& workload, const Reporter& reporter);

}  // namespace rackcast

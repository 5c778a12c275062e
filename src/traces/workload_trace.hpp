#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "base/reporter.hpp"
#include "base/thread_pool.hpp"
#include "io/parquet/column_source.hpp"
#include "model/workload.hpp"
#include "traces/fragment_rows.hpp"
#include "traces/task_rows.hpp"

namespace rackcast {

// A checked workload as its files have it, before an experiment's settings.
struct WorkloadTrace {
  std::string task_file;
  bool is_always_mib = false;   // Its form leaves no doubt about the unit of memory.
  bool has_fine_times = false;  // Its timestamps are finer than the milliseconds of the published traces.
  TaskRows rows;
  BigArray<Profile> profiles;        // One for each row.
  std::vector<std::uint32_t> order;  // The rows that have fragments, by submission. Never empty.
  FragmentArrays in_place;           // The fragments where they were decoded.
  FragmentArrays gathered;           // Copies of the fragments of tasks whose rows are not adjacent.
};

[[nodiscard]] WorkloadTrace read_workload_trace(const ColumnSource& tasks, const ColumnSource& fragments,
                                                bool joins_equal, ThreadPool& pool, Warnings& warnings);

// The unit that the layout and the values point to. Warns if they leave a doubt, and refuses if they fit both units.
[[nodiscard]] MemoryUnit infer_memory_unit(const WorkloadTrace& trace, Warnings& warnings);

struct TaskSelection {
  MemoryUnit memory_unit = MemoryUnit::mib;
  bool defer_all = false;
  double sample_fraction = 1;
  double demand = 1;  // `select_tasks` leaves it to its caller.
  std::int64_t seed = 0;
  auto operator<=>(const TaskSelection&) const = default;
};

// Time zero is the first submission, as the trace has it.
[[nodiscard]] Workload select_tasks(const std::shared_ptr<const WorkloadTrace>& trace, const TaskSelection& selection);

}  // namespace rackcast

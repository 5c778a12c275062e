#pragma once

// The columns of a workload's task table, each described once. The readers of Parquet, CSV and inline tasks, the check
// of the columns' spelling, and the importers' output all follow `task_columns`.

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>

#include "base/columns.hpp"
#include "model/workload.hpp"
#include "traces/cells.hpp"
#include "traces/trace_columns.hpp"

namespace rackcast {

// A job as a log has it, on its way to becoming a row of the task table. Its numbers are not rounded or checked yet.
//
// A task reserves the same whole cores and GPUs on each of its nodes, which may be more than the job had: 5 cores on
// 4 nodes become 2 on each. The demand follows the figures for the whole job, so that rounding invents no work.
struct JobRecord {
  std::optional<std::int32_t> id;  // The import numbers the jobs if the format has no id that fits.
  std::string name;
  double submission_ms = 0;
  double duration_ms = 0;
  std::optional<double> time_limit_ms;
  std::optional<double> recorded_wait_ms;
  std::optional<double> priority;
  double node_count = 1;
  std::array<std::string_view, label_columns.size()> labels;  // Borrowed, in the order of `label_columns`.

  // For each node. `ImportedWorkload` works out the two capacities.
  double cpu_count = 1;
  double memory_mib = 0;
  double gpu_count = 0;
  double cpu_capacity_mhz = 0;
  double gpu_capacity_mhz = 0;

  // For the whole job.
  double job_cores = 1;
  double job_gpus = 0;
  std::optional<double> busy_cores;  // The recorded CPU time over the duration. Without it, all `job_cores` are busy.

  // Takes the fewest nodes that hold `cores`, and an equal share of each node.
  void spread_over_nodes(double cores, double cores_per_node) {
    job_cores = cores;
    node_count = std::max(std::ceil(cores / cores_per_node), 1.0);
    cpu_count = std::ceil(cores / node_count);
  }

  // Makes one job of this one and another part of it, which last `joint_ms` together. The job then does the work of
  // both parts, and reserves on each node what the larger part did.
  void take_in(const JobRecord& part, double joint_ms) {
    const auto mean = [&](double own, double of_part) {
      return (own * duration_ms + of_part * part.duration_ms) / joint_ms;
    };
    busy_cores = busy_cores && part.busy_cores ? std::optional(mean(*busy_cores, *part.busy_cores)) : std::nullopt;
    job_cores = mean(job_cores, part.job_cores);
    job_gpus = mean(job_gpus, part.job_gpus);
    duration_ms = joint_ms;
    cpu_count = std::max(cpu_count, part.cpu_count);
    gpu_count = std::max(gpu_count, part.gpu_count);
    memory_mib = std::max(memory_mib, part.memory_mib);
  }
};

// When an import writes a column of numbers.
enum class ImportedWhen { not_written, always, any_task_has_gpus, any_task_has_value };

struct TaskColumn {
  std::string_view name;
  TraceCell cell = TraceCell::number;
  bool is_required = false;
  std::string_view inline_key;  // Its key in a task that an experiment file writes out, if it has one.

  // The rest is for columns of numbers, times and flags.
  const CellRule* rule = nullptr;
  ColumnType type = ColumnType::int64;  // As an import writes it. Only a float64 column keeps fractions.
  // Gives a task the value of its cell, unless the cell is empty. A double holds every value that a rule allows.
  void (*to_task)(Task&, double) = nullptr;
  ImportedWhen imported = ImportedWhen::not_written;
  std::optional<double> (*from_job)(const JobRecord&) = nullptr;
};

inline constexpr CellRule node_count_rule{CellKind::number, 1, INT32_MAX, true,
                                          "a whole number from 1 to 2,147,483,647"};
inline constexpr CellRule priority_rule{CellKind::number, -largest_amount, largest_amount, true,
                                        "a whole number from -1e15 to 1e15"};
inline constexpr CellRule nice_rule{CellKind::number, INT32_MIN, INT32_MAX, true, "a whole number of 32 bits"};
inline constexpr CellRule flag_rule{CellKind::flag, 0, 1, true, "true or false"};

template <auto member>
void set_number(Task& task, double value) {
  task.*member = static_cast<std::remove_reference_t<decltype(task.*member)>>(value);
}

template <auto member>
void set_millis(Task& task, double value) {
  task.*member = Millis{static_cast<std::int64_t>(value)};
}

template <auto member>
std::optional<double> job_value(const JobRecord& job) {
  return job.*member;
}

// In the order in which an import writes them. The labels, which `label_columns` lists, stand at the `labels` row.
inline constexpr auto task_columns = [] {
  using enum ColumnType;
  using enum ImportedWhen;
  using Cell = TraceCell;
  constexpr bool required = true;
  constexpr bool optional = false;
  return std::to_array<TaskColumn>({
      {"id", Cell::id, required, "id"},
      {"name", Cell::text, optional, "name"},
      {"submission_time", Cell::time, required, "submissionTime", &time_rule, timestamp, set_millis<&Task::submission>,
       always, job_value<&JobRecord::submission_ms>},
      {"duration", Cell::number, optional, "duration", &duration_rule, int64, set_millis<&Task::duration>, always,
       job_value<&JobRecord::duration_ms>},
      {"cpu_count", Cell::number, required, "cpuCoreCount", &count_rule, int32, set_number<&Task::cpu_count>, always,
       job_value<&JobRecord::cpu_count>},
      {"cpu_capacity", Cell::number, required, "cpuCapacity", &amount_rule, float64,
       set_number<&Task::cpu_capacity_mhz>, always, job_value<&JobRecord::cpu_capacity_mhz>},
      {"mem_capacity", Cell::number, required, "memory", &amount_rule, int64, set_number<&Task::memory_mib>, always,
       job_value<&JobRecord::memory_mib>},
      {"gpu_count", Cell::number, optional, "gpuCoreCount", &count_rule, int32, set_number<&Task::gpu_count>,
       any_task_has_gpus, job_value<&JobRecord::gpu_count>},
      // The model has no use for the capacity of the GPUs, but a wrong one is a sign of a wrong trace.
      {"gpu_capacity", Cell::number, optional, "", &amount_rule, float64, nullptr, any_task_has_gpus,
       job_value<&JobRecord::gpu_capacity_mhz>},
      {"parents", Cell::id_list, optional, "parents"},
      {"children", Cell::id_list, optional, "children"},
      {"deferrable", Cell::flag, optional, "deferrable", &flag_rule, boolean, set_number<&Task::deferrable>},
      {"nature", Cell::text},
      {"deadline", Cell::time, optional, "deadline", &time_rule, int64, set_millis<&Task::deadline>},
      {"node_count", Cell::number, optional, "", &node_count_rule, int32, set_number<&Task::node_count>, always,
       job_value<&JobRecord::node_count>},
      {"time_limit", Cell::number, optional, "", &duration_rule, int64, set_millis<&Task::time_limit>,
       any_task_has_value, job_value<&JobRecord::time_limit_ms>},
      {"", Cell::labels},
      {"recorded_wait", Cell::number, optional, "", &duration_rule, int64, set_millis<&Task::recorded_wait>,
       any_task_has_value, job_value<&JobRecord::recorded_wait_ms>},
      {"priority", Cell::number, optional, "", &priority_rule, int64, set_number<&Task::priority>, any_task_has_value,
       job_value<&JobRecord::priority>},
      {"nice", Cell::number, optional, "", &nice_rule, int32, set_number<&Task::nice>},
      {"array_limit", Cell::number, optional, "", &count_rule, int32, set_number<&Task::array_limit>},
      {"gpu_mem_capacity", Cell::unused},
      {"stop_time", Cell::unused},
  });
}();

// The position of a column in `task_columns`. An unknown name does not compile.
consteval std::size_t task_column(std::string_view name) {
  std::size_t index = 0;
  while (task_columns.at(index).name != name) ++index;
  return index;
}

// Published traces have these names in place of submission_time.
inline constexpr std::array<std::string_view, 2> older_submission_names{"submissionTime", "start_time"};

}  // namespace rackcast

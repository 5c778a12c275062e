#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/reporter.hpp"
#include "base/time.hpp"
#include "traces/import/import_account.hpp"
#include "traces/task_rows.hpp"

namespace rackcast {

// Which of its two counts of processors an SWF job holds, where the log has both.
enum class SwfProcessors : std::uint8_t { allocated, requested };

struct ImportOptions {
  std::optional<double> core_speed_mhz;
  std::optional<std::int64_t> cores_per_node;
  std::optional<double> gpu_usage_mhz;
  std::optional<SwfProcessors> processors;
};

// A job as a log has it. Its numbers are not rounded or checked yet.
//
// A task reserves the same whole cores and GPUs on each of its nodes, which may be more than the job had: 5 cores on
// 4 nodes become 2 on each. The demand follows the figures for the whole job, so that rounding invents no work.
struct JobRecord {
  std::optional<std::int32_t> id;  // Numbered if the format has none that fits.
  std::string name;
  double submission_ms = 0;
  double duration_ms = 0;
  std::optional<double> time_limit_ms;
  std::optional<double> recorded_wait_ms;
  double node_count = 1;
  std::string partition;

  // For each node.
  double cpu_count = 1;
  double memory_mib = 0;
  double gpu_count = 0;

  // For the whole job.
  double job_cores = 1;
  double job_gpus = 0;
  std::optional<double> busy_cores;  // The recorded CPU time over the duration. Without it, all `job_cores` are busy.

  // Takes the fewest nodes that hold `cores`, and an equal share of each.
  void spread_over_nodes(double cores, double cores_per_node);
};

// Gathers the tasks of an import, column by column, under the rules that all formats share.
class ImportedWorkload {
 public:
  explicit ImportedWorkload(const ImportOptions& options) : options_(options) {}

  [[nodiscard]] const ImportOptions& options() const { return options_; }
  [[nodiscard]] ImportAccount& account() { return account_; }

  // A task of one fragment. Refuses, at `place`, a job that no trace could hold.
  void add(const JobRecord& job, const Place& place);
  // A task with measured demand.
  void add(const JobRecord& job, const Place& place, double cpu_capacity_mhz,
           std::span<const std::int64_t> durations_ms, std::span<const double> cpu_usages_mhz);
  // Both are positions among the tasks added.
  void add_dependency(std::uint32_t parent, std::uint32_t child) { dependencies_.push_back({parent, child}); }

  // Refuses a workload without tasks or with a cycle, and warns of what the input did not tell.
  void finish(const Place& input, Warnings& warnings);
  // Leaves a whole trace in the folder, or none.
  void write(const std::filesystem::path& folder) const;

 private:
  void add_task(const JobRecord& job, const Place& place, double cpu_capacity_mhz);
  void add_fragment(std::int64_t duration_ms, double cpu_mhz, double gpu_mhz);

  ImportOptions options_;
  ImportAccount account_;
  std::size_t tasks_without_load_ = 0;
  std::vector<RowDependency> dependencies_;

  std::vector<std::int32_t> ids_, cpu_counts_, gpu_counts_, node_counts_;
  std::vector<std::int64_t> submissions_ms_, durations_ms_, memories_mib_;
  std::vector<std::int64_t> time_limits_ms_, recorded_waits_ms_;  // These may hold `not_given`.
  std::vector<double> cpu_capacities_mhz_, gpu_capacities_mhz_;
  std::vector<std::string> names_, partitions_;

  std::vector<std::int32_t> fragment_ids_;
  std::vector<std::int64_t> fragment_durations_ms_;
  std::vector<double> cpu_usages_mhz_, gpu_usages_mhz_;
};

// Each reads one format, and is defined in the file of that name.
void read_swf(const std::filesystem::path& file, ImportedWorkload& workload, const Reporter& reporter);
void read_sacct_jobs(const std::filesystem::path& file, ImportedWorkload& workload, const Reporter& reporter);
void read_wfformat(const std::filesystem::path& file, ImportedWorkload& workload, const Reporter& reporter);
void read_wta(const std::filesystem::path& folder, ImportedWorkload& workload, const Reporter& reporter);
void read_bitbrains(const std::filesystem::path& folder, ImportedWorkload& workload, const Reporter& reporter);

}  // namespace rackcast

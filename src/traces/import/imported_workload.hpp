#pragma once

#include <array>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "base/reporter.hpp"
#include "base/time.hpp"
#include "traces/dependencies.hpp"
#include "traces/import/import_account.hpp"
#include "traces/task_columns.hpp"

namespace rackcast {

// Which of its two counts of processors an SWF job holds, where the log has both.
enum class SwfProcessors : std::uint8_t { allocated, requested };

struct ImportOptions {
  std::optional<double> core_speed_mhz;
  std::optional<std::int64_t> cores_per_node;
  std::optional<double> gpu_usage_mhz;
  std::optional<SwfProcessors> processors;
};

// The bytes of a workload's two Parquet files.
struct EncodedWorkload {
  std::string tasks;
  std::string fragments;

  // Leaves a whole trace in the folder, or none.
  void write(const std::filesystem::path& folder) const;
};

// Gathers the tasks of an import, column by column, under the rules that all formats share.
class ImportedWorkload {
 public:
  explicit ImportedWorkload(const ImportOptions& options) : options_(options) {}

  [[nodiscard]] const ImportOptions& options() const { return options_; }
  [[nodiscard]] ImportAccount& account() { return account_; }

  // Adds a task of one fragment. Refuses, at `place`, a job that no trace could hold.
  void add(JobRecord job, const Place& place);
  // Adds a task with measured demand.
  void add(JobRecord job, const Place& place, double cpu_capacity_mhz, std::span<const std::int64_t> durations_ms,
           std::span<const double> cpu_usages_mhz);
  // Parent and child are positions among the tasks added.
  void add_dependency(std::uint32_t parent, std::uint32_t child) { dependencies_.push_back({parent, child}); }

  // Refuses a workload without tasks or with a cycle, and warns of what the input did not tell.
  void finish(const Place& input, Warnings& warnings);
  // Since 1970: when the last task ended, by its recorded wait.
  [[nodiscard]] Millis last_recorded_end() const;
  [[nodiscard]] EncodedWorkload encode() const;
  void write(const std::filesystem::path& folder) const { encode().write(folder); }

 private:
  void add_task(const JobRecord& job, const Place& place);
  void add_fragment(std::int64_t duration_ms, double cpu_mhz, double gpu_mhz);

  ImportOptions options_;
  ImportAccount account_;
  std::size_t tasks_without_load_ = 0;
  std::vector<RowDependency> dependencies_;

  std::vector<std::int32_t> ids_;
  std::vector<std::string> names_;
  std::array<std::vector<std::string>, label_columns.size()> labels_;  // Each ends with its last text.
  // The columns of numbers, at their positions in `task_columns`. NaN stands for no value.
  std::array<std::vector<double>, task_columns.size()> numbers_;

  std::vector<std::int32_t> fragment_ids_;
  std::vector<std::int64_t> fragment_durations_ms_;
  std::vector<double> cpu_usages_mhz_, gpu_usages_mhz_;
};

// Each of these functions reads one format, and is defined in the file of that name.
void read_swf(const std::filesystem::path& file, ImportedWorkload& workload, const Reporter& reporter);
void read_sacct_jobs(const std::filesystem::path& file, ImportedWorkload& workload, const Reporter& reporter);
void read_wfformat(const std::filesystem::path& file, ImportedWorkload& workload, const Reporter& reporter);
void read_wta(const std::filesystem::path& folder, ImportedWorkload& workload, const Reporter& reporter);
void read_bitbrains(const std::filesystem::path& folder, ImportedWorkload& workload, const Reporter& reporter);

}  // namespace rackcast

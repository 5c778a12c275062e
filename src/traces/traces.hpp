#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <vector>

#include "base/reporter.hpp"
#include "base/thread_pool.hpp"
#include "model/failures.hpp"
#include "model/series.hpp"
#include "model/workload.hpp"

namespace rackcast {

// A task written out in an experiment file. Times are since 1970.
struct InlineTask {
  struct Piece {
    Millis duration;
    Demand demand;
  };

  Place place;
  std::int32_t id = 0;
  std::string name;
  Millis submission{0};
  Millis duration{0};
  std::optional<Millis> deadline;
  std::int32_t cpu_count = 0;
  double cpu_capacity_mhz = 0;
  std::int64_t memory_mib = 0;
  std::int32_t gpu_count = 0;
  bool deferrable = false;
  std::vector<std::int32_t> parents;
  std::vector<std::int32_t> children;
  std::vector<Piece> fragments;
};

struct WorkloadRequest {
  std::filesystem::path folder;                                 // Unused with inline tasks.
  std::shared_ptr<const std::vector<InlineTask>> inline_tasks;  // Known again by its address.
  std::optional<MemoryUnit> memory_unit;                        // Inferred from the trace if unset.
  double sample_fraction = 1;
  std::optional<Millis> first_submission;  // Since 1970.
  bool defer_all = false;
  bool keeps_equal_fragments = false;  // Perfect scaling rounds each fragment's end, so none may be joined.
  std::int64_t seed = 0;               // Matters only to a sample.
};

// Reads each trace once, checks it, and shares it among runs. Any thread may call.
class TraceStore {
 public:
  TraceStore(ThreadPool& pool, Warnings& warnings);
  ~TraceStore();
  TraceStore(const TraceStore&) = delete;
  TraceStore& operator=(const TraceStore&) = delete;

  // Before anything is read. `name` then stands for the borrowed bytes of these Parquet files, not for a path.
  void supply(const std::string& name, const std::vector<std::string_view>& tables);
  // Empty for any other name.
  [[nodiscard]] std::string fingerprint_of_supplied(std::string_view name) const;

  // While a result is alive, requests that differ only in `first_submission`, or in a seed that does not
  // matter, get the same TaskSet.
  [[nodiscard]] Workload workload(const WorkloadRequest& request);
  [[nodiscard]] SharedSeries carbon(const std::filesystem::path& file);
  [[nodiscard]] SharedSeries price(const std::filesystem::path& file);
  [[nodiscard]] std::shared_ptr<const std::vector<Outage>> failures(const std::filesystem::path& file);

  // Every file read so far, sorted.
  [[nodiscard]] std::vector<std::filesystem::path> files() const;
  // Those of a workload's folder, or of another trace.
  [[nodiscard]] std::vector<std::filesystem::path> files_of(const std::filesystem::path& trace) const;
  // Those that have been written to since they were opened.
  [[nodiscard]] std::vector<std::filesystem::path> changed_files() const;

 private:
  class Cache;
  std::unique_ptr<Cache> cache_;
};

}  // namespace rackcast

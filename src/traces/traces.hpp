#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/reporter.hpp"
#include "base/thread_pool.hpp"
#include "io/parquet/column_source.hpp"
#include "model/failures.hpp"
#include "model/series.hpp"
#include "model/workload.hpp"
#include "traces/trace_columns.hpp"

namespace rackcast {

// The tasks that an experiment file writes out, as the two tables that a workload's files would hold.
struct InlineWorkload {
  MemoryTable tasks;
  MemoryTable fragments;
};

struct WorkloadRequest {
  std::filesystem::path folder;                        // Unused with inline tasks.
  std::shared_ptr<const InlineWorkload> inline_tasks;  // The store recognises them by their address.
  std::optional<MemoryUnit> memory_unit;               // Inferred from the trace if unset.
  double sample_fraction = 1;
  double demand = 1;
  std::optional<Millis> first_submission;  // Since 1970.
  bool defer_all = false;
  bool keeps_equal_fragments = false;  // Perfect scaling rounds each fragment's end, so none may be joined.
  std::int64_t seed = 0;               // Matters only to what is drawn.
};

// The file of a carbon, price, budget or plant trace.
struct SeriesFile {
  std::filesystem::path file;
  TraceTable table = TraceTable::carbon;
};

// Reads each trace once, checks it, and shares it among runs. The checks of an experiment ask for every trace in turn
// before any run starts. Any thread may call, but threads that ask for a new trace at once may each read it.
class TraceStore {
 public:
  TraceStore(ThreadPool& pool, Warnings& warnings);
  ~TraceStore();
  TraceStore(const TraceStore&) = delete;
  TraceStore& operator=(const TraceStore&) = delete;

  // Call this before anything is read. `name` then stands for the borrowed bytes of these Parquet files, not for a
  // path.
  void supply(const std::string& name, const std::vector<std::string_view>& tables);
  // The same for a workload that has other tables for each seed. It is called once for each seed of the experiment.
  // A request with any other seed gets the tables of the lowest. Returns the fingerprint of the tables.
  [[nodiscard]] std::string supply_for_seed(const std::string& name, std::int64_t seed,
                                            const std::vector<std::string_view>& tables);
  // The seeds for which `name` has tables of their own, if any.
  [[nodiscard]] std::vector<std::int64_t> seeds_of_supplied(const std::string& name) const;
  // Empty for a name that was not supplied.
  [[nodiscard]] std::string fingerprint_of_supplied(std::string_view name) const;

  // While a result is alive, requests that differ only in `first_submission`, or in a seed that does not
  // matter, get the same TaskSet.
  [[nodiscard]] Workload workload(const WorkloadRequest& request);
  [[nodiscard]] SharedSeries series(const SeriesFile& trace);
  [[nodiscard]] std::shared_ptr<const std::vector<Outage>> failures(const std::filesystem::path& file);

  // Reads the traces side by side, for `series` to find later. It reports nothing: a trace with a fault or a warning is
  // dropped, and is read again if it is asked for. So the messages keep their order, and are only of traces in use.
  void read_ahead(std::span<const SeriesFile> traces, const std::stop_token& stop);

  // Every file read so far, sorted.
  [[nodiscard]] std::vector<std::filesystem::path> files() const;
  // The files of a workload's folder, or of another trace.
  [[nodiscard]] std::vector<std::filesystem::path> files_of(const std::filesystem::path& trace) const;
  // The files that have been written to since they were opened.
  [[nodiscard]] std::vector<std::filesystem::path> changed_files() const;

 private:
  class Cache;
  std::unique_ptr<Cache> cache_;
};

}  // namespace rackcast

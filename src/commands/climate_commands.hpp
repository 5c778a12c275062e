#pragma once

#include <filesystem>

#include "climate/forecast/forecast.hpp"
#include "climate/metrics/comparison.hpp"
#include "commands/shared_options.hpp"

// The commands for climate experiments. Each `execute` gives its figures to `show` before it writes any file, and
// returns the errors in spite of which those figures hold.
namespace rackcast {

struct WorkflowCommand {
  std::filesystem::path configuration;
  bool prints_edges = false;

  [[nodiscard]] OptionTable options();
};

struct MetricsCommand {
  std::vector<std::string> paths;
  std::vector<std::filesystem::path> configurations;  // One for all paths, or one for each.
  HistoryOptions history;
  MetricsOptions request;  // `execute` adds the length of a chunk, which takes two options.
  std::optional<std::int64_t> chunk_size;
  std::optional<ChunkUnit> chunk_unit;
  std::optional<std::filesystem::path> report;
  bool is_by_run = false;
  bool prints_json = false;
  bool prints_csv = false;

  [[nodiscard]] OptionTable options();
  [[nodiscard]] std::vector<std::string> execute(const Reporter& reporter,
                                                 const std::function<void(const HistoryComparison&)>& show) const;
};

struct ForecastCommand {
  ForecastRequest request;
  std::optional<std::filesystem::path> report;
  std::optional<std::filesystem::path> output;
  ThreadCount threads;
  bool prints_json = false;

  [[nodiscard]] OptionTable options();
  [[nodiscard]] std::vector<std::string> execute(const Reporter& reporter,
                                                 const std::function<void(const Forecast&)>& show) const;
};

}  // namespace rackcast

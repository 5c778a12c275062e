#pragma once

#include <map>
#include <optional>
#include <stop_token>
#include <string>
#include <vector>

#include "climate/forecast/plan.hpp"
#include "climate/forecast/request.hpp"

namespace rackcast {

// The experiment as its files describe it, before --set changes it. A given run time holds for its chunks, and a
// history without a configuration is taken to have run with it.
struct Unvaried {
  Configuration configuration;
  std::map<std::string, double> years_of_section;  // The y of the first job of each section that runs per chunk.
  std::optional<ChunkLength> chunk_length;         // It is empty if no section runs per chunk.

  // Adds the sections that no earlier workflow has shown.
  void note_chunk_lengths(const Workflow& workflow);
};

// `overrides`, `varied` and `workflow` are those of the first variant. It stands in for what the files do not tell
// without --set.
[[nodiscard]] Unvaried read_unvaried(const ForecastRequest& request, std::vector<Override> overrides,
                                     const Configuration& varied, const Workflow& workflow,
                                     const std::stop_token& stop);

[[nodiscard]] bool sets_chunk_length(const Override& given);

// Empty unless the section runs per chunk and has a job.
[[nodiscard]] std::optional<double> years_of_first_job(const Workflow& workflow, const WorkflowSection& section);

// The options that hold for jobs which have already run with this configuration. --processors, --nodes and --tasks
// give the size that is planned; they tell that of the past only if the configuration does not.
[[nodiscard]] MetricsOptions options_as_run(const Configuration& configuration, MetricsOptions options);

// The size with which SIM ran. Empty if the configuration lacks that section, or if its size cannot be read.
[[nodiscard]] std::optional<Parallelization> sim_size_as_run(const Configuration& configuration,
                                                             const MetricsOptions& options);

}  // namespace rackcast

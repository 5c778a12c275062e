#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "base/reporter.hpp"
#include "climate/forecast/history_readings.hpp"
#include "climate/forecast/scaling_curve.hpp"
#include "climate/forecast/unvaried.hpp"
#include "climate/metrics/counted_jobs.hpp"

// A pilot is a history from whose completed jobs a forecast draws.
namespace rackcast {

struct PilotJob : CountedJob {
  // The k at which a SIM job ran. It is 0 for other jobs, and if it depends on a node size that is not given.
  double cores = 0;
};

struct Pilot {
  std::string source;
  std::optional<Configuration> configuration;  // As its jobs were submitted.
  NameTable names;
  NameTable sections;
  std::vector<PilotJob> jobs;  // By name.
  bool is_running = false;     // It is the experiment whose rest is forecast, so CONF describes it.
  ReadFrom cores_from = ReadFrom::conf;
  std::map<std::int64_t, ChunkLength> chunk_length_of_run;
  std::optional<ChunkLength> chunk_length;  // It holds for the other runs, and is empty if CONF's is assumed.
  ReadFrom chunk_from = ReadFrom::conf;
};

// Finds the size of each SIM job, and leaves out the records that a recovery has stretched.
[[nodiscard]] std::vector<Pilot> pilots_of(std::vector<History> histories, const ForecastRequest& request,
                                           const Unvaried& unvaried, const Reporter& reporter);

// The y of a SIM job. One whose history does not know it has that of the files, and 1 if these have no chunks.
[[nodiscard]] double years_of_pilot_job(const PilotJob& job, const Unvaried& unvaried, const std::string& sim_section);

// Tells what each pilot was taken to be, and refuses a --history-chunk that contradicts a pilot and serves none.
[[nodiscard]] std::vector<HistoryReading> readings_of(std::span<const Pilot> pilots, const ForecastRequest& request,
                                                      const Unvaried& unvaried);

// The curve of --scaling, or else that of the pilots if their SIM jobs ran at two or more sizes.
[[nodiscard]] std::optional<ScalingCurve> scaling_curve_of(std::span<const Pilot> pilots,
                                                           const ForecastRequest& request, const Unvaried& unvaried,
                                                           const Reporter& reporter);

}  // namespace rackcast

#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <map>
#include <optional>
#include <stop_token>
#include <string>
#include <vector>

#include "base/reporter.hpp"
#include "climate/history/name_table.hpp"
#include "climate/workflow/calendar.hpp"
#include "climate/workflow/configuration.hpp"

namespace rackcast {

// One try at one job. A 0 is "none" or "unknown" wherever the type is not optional.
struct JobAttempt {
  NameTable::Id name = 0;
  NameTable::Id section = 0;
  NameTable::Id member = 0;
  std::uint32_t wrapper = 0;  // Attempts with the same number ran in one batch job.
  std::int64_t date = 0;      // The start date, as the digits YYYYMMDDhhmm.
  std::int64_t chunk = 0;
  std::int64_t split = 0;
  std::int64_t splits = 0;
  double share_of_chunk = 0;  // The part of its chunk that the job simulates, where the record says so.
  std::optional<double> submit_s;
  std::optional<double> start_s;
  std::optional<double> finish_s;
  std::optional<double> elapsed_s;  // Slurm's own run time, which no suspension or change of the clocks affects.
  std::int64_t cpus = 0;
  double energy_j = 0;
  std::optional<std::int64_t> run;
  bool is_completed = false;
  bool has_failed = false;  // An attempt that neither completed nor failed may still be waiting or running.
  bool is_last = false;
  bool has_unclear_name = false;    // A later attempt has its name, yet it does not look like a retry.
  bool holds_whole_energy = false;  // `energy_j` is that of the whole batch job.

  // The earliest and the latest time that the record has.
  [[nodiscard]] std::optional<double> first_time_s() const {
    return submit_s ? submit_s : start_s ? start_s : finish_s;
  }
  [[nodiscard]] std::optional<double> last_time_s() const { return std::max({submit_s, start_s, finish_s}); }
};

// What every record of an experiment's jobs becomes.
struct History {
  std::string source;  // The file or folder, for messages.
  NameTable names;
  NameTable sections;  // In upper case.
  NameTable members;
  std::vector<JobAttempt> attempts;
  std::map<std::int64_t, ChunkLength> chunk_length_of_run;
  std::optional<Configuration> configuration;
  std::size_t hidden_wrappers = 0;  // Batch jobs whose inner jobs the record does not show.
  bool is_database = false;
};

struct HistoryOptions {
  std::optional<std::filesystem::path> configuration;  // It replaces the history's own configuration.
  std::optional<std::int64_t> run;                     // For a database only.
  std::optional<std::string> expid;                    // For sacct output only.
  std::string sim_section = "SIM";
};

// `path` is an experiment folder, Autosubmit's database, sacct output, a CSV table, or a simulated run.
[[nodiscard]] History read_history(const std::filesystem::path& path, const HistoryOptions& options, Warnings& warnings,
                                   const std::stop_token& stop = {});

// A date as `JobAttempt::date` holds it.
[[nodiscard]] std::int64_t date_digits(std::chrono::sys_seconds date);

}  // namespace rackcast

#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <optional>
#include <span>
#include <stop_token>
#include <string>
#include <string_view>
#include <vector>

#include "base/time.hpp"
#include "climate/history/history.hpp"
#include "climate/metrics/options.hpp"

namespace rackcast {

inline constexpr std::int64_t most_forecast_runs = 100'000;
inline constexpr std::size_t most_forecast_variants = 256;
inline constexpr std::string_view every_section = "*";

// A key of the configuration, and the values to compare.
struct VariedKey {
  std::string key;
  std::vector<std::string> values;
};

struct ForecastRequest {
  std::filesystem::path configuration;
  std::vector<VariedKey> varied;

  std::map<std::string, Millis, std::less<>> run_times;  // By section in upper case, or `every_section`.
  std::optional<Millis> wait;
  std::vector<std::filesystem::path> histories;
  HistoryOptions history_options;
  std::optional<ChunkLength> history_chunk;      // It holds for the pilots that do not tell their own chunk length.
  std::optional<std::int64_t> threads_per_core;  // The histories record so many CPUs for each core.
  std::optional<std::filesystem::path> machine;  // An experiment file.
  std::optional<Millis> start;                   // On the machine, from its time zero.

  bool is_for_remaining = false;  // The first history tells how far the experiment has come.
  std::optional<double> as_of_s;  // On that history's clock; by default its latest time.
  bool is_as_of_now = false;

  std::optional<std::filesystem::path> scaling;  // A table of SIM's speed at several sizes.
  Millis startup{0};                             // The part of SIM's run time that grows neither with y nor with size.
  std::optional<double> years;                   // For each member; this sets NUMCHUNKS.
  bool fits_wallclock = false;

  double calendar_factor = 1.4;  // The median of the back-tests; see ranges.hpp.
  std::optional<Millis> deadline;
  std::optional<double> budget_core_hours;

  MetricsOptions metrics;
  std::optional<std::int64_t> runs;
  std::int64_t seed = 0;
};

// `90s`, `45m`, `1.5h`, `2d` or `1h30m`, up to 100 years.
[[nodiscard]] std::optional<Millis> parse_time_span(std::string_view text);

// Reads `1month`, `12 months` or `5days`.
[[nodiscard]] std::optional<ChunkLength> parse_chunk_length(std::string_view text);

// The experiment folder that CONF is, or whose folder `conf` it is. The result is empty if CONF is no folder.
[[nodiscard]] std::optional<std::filesystem::path> experiment_folder_of(const ForecastRequest& request);

// Reads CONF with these overrides, and with the requests that its jobs make when they are submitted.
[[nodiscard]] Configuration read_as_submitted(const ForecastRequest& request, std::span<const Override> overrides,
                                              Warnings& warnings, const std::stop_token& stop);

// `KEY=VALUE[,VALUE...]`. A comma in brackets or braces belongs to its value.
[[nodiscard]] std::optional<VariedKey> parse_varied_key(std::string_view text);

// One list of overrides for each combination of values, the last key changing fastest.
[[nodiscard]] std::vector<std::vector<Override>> combinations_of(const std::vector<VariedKey>& varied);

}  // namespace rackcast

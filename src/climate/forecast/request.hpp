#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <optional>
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
  std::optional<std::filesystem::path> history;
  HistoryOptions history_options;
  std::optional<std::filesystem::path> machine;  // An experiment file.
  std::optional<Millis> start;                   // On the machine, from its time zero.

  MetricsOptions metrics;
  std::optional<std::int64_t> runs;
  std::int64_t seed = 0;
};

// `90s`, `45m`, `1.5h`, `2d` or `1h30m`, up to 100 years.
[[nodiscard]] std::optional<Millis> parse_time_span(std::string_view text);

// `KEY=VALUE[,VALUE...]`. A comma in brackets or braces belongs to its value.
[[nodiscard]] std::optional<VariedKey> parse_varied_key(std::string_view text);

// One list of overrides for each combination of values, the last key changing fastest.
[[nodiscard]] std::vector<std::vector<Override>> combinations_of(const std::vector<VariedKey>& varied);

}  // namespace rackcast

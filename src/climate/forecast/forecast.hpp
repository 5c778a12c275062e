#pragma once

#include <array>
#include <cstddef>
#include <filesystem>
#include <optional>
#include <stop_token>
#include <string>
#include <string_view>
#include <vector>

#include "base/reporter.hpp"
#include "base/thread_pool.hpp"
#include "climate/forecast/request.hpp"
#include "climate/history/history.hpp"
#include "climate/metrics/formulas.hpp"

namespace rackcast {

struct ForecastFigure {
  std::string_view key;  // As in the JSON.
  std::string_view label;
  std::string_view unit;
  std::string_view needs;  // What it is unknown without.
};

inline constexpr std::array<ForecastFigure, 10> forecast_figures{{
    {"SYPD", "SYPD", "simulated years/day", "SIM jobs (--sim)"},
    {"ASYPD", "ASYPD", "simulated years/day", "SIM and POST jobs (--post)"},
    {"RSYPD", "RSYPD", "simulated years/day", "TRANSFER or CLEAN jobs that end after a SIM job starts"},
    {"CHSY", "CHSY", "core-hours/simulated year", "SIM jobs and their cores (--processors-per-node)"},
    {"JPSY", "JPSY", "J/simulated year", "the energy of SIM jobs (--history or --machine)"},
    {"Total_core_hours", "SIM core-hours", "core-hours", "SIM jobs and their cores (--processors-per-node)"},
    {"Total_energy", "SIM energy", "J", "the energy of SIM jobs (--history or --machine)"},
    {"Total_footprint", "SIM footprint", "g CO2", "energy, and --cf with --pue or a machine's carbon trace"},
    {"Billed_core_hours", "Billed core-hours", "core-hours", "a run that completes"},
    {"wall_days", "Duration", "days", "a run that completes, and on a machine a load that lasts as long"},
}};

// Over the runs that completed, by nearest rank.
struct Spread {
  double p05 = 0;
  double median = 0;
  double p95 = 0;
};

struct VariantForecast {
  std::vector<Override> overrides;
  std::size_t jobs = 0;
  std::size_t runs = 0;
  std::size_t completed = 0;
  std::array<std::optional<Spread>, forecast_figures.size()> figures;
  // Of the run of median duration, with the variant's configuration: `compute_metrics` takes it as it is.
  std::optional<History> median_history;
};

struct Forecast {
  std::vector<VariantForecast> variants;
  std::vector<std::string> errors;  // The figures hold, but the forecast is not what was asked for.
};

// No result depends on the number of threads.
[[nodiscard]] Forecast make_forecast(const ForecastRequest& request, ThreadPool& pool, const Reporter& reporter);

[[nodiscard]] std::string forecast_json(const Forecast& forecast);

// Refuses, before any work is done, a folder in which the forecast would replace its own history or a user's file.
void refuse_output_over_history(const ForecastRequest& request, const std::filesystem::path& folder);
// Writes FOLDER/VARIANT/history.csv for each variant that has a median run, counting from 0, in place of those of
// the last forecast there, which the folder has a record of. It never holds some of each. Any other file stays.
void write_median_histories(const Forecast& forecast, const ForecastRequest& request,
                            const std::filesystem::path& folder, const Reporter& reporter);

}  // namespace rackcast

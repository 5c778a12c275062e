#pragma once

#include <array>
#include <cstddef>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/reporter.hpp"
#include "base/thread_pool.hpp"
#include "climate/forecast/history_readings.hpp"
#include "climate/forecast/request.hpp"
#include "climate/history/history.hpp"
#include "climate/metrics/formulas.hpp"

namespace rackcast {

struct ForecastFigure {
  std::string_view key;  // As in the JSON.
  std::string_view label;
  std::string_view unit;
  std::string_view needs;         // What it is unknown without.
  bool follows_sim_time = false;  // Its error is that of SIM's run time.
};

inline constexpr auto forecast_figures = std::to_array<ForecastFigure>({
    {"SYPD", "SYPD", "simulated years/day", "SIM jobs (--sim)", true},
    {"ASYPD", "ASYPD", "simulated years/day", "SIM and POST jobs (--post)"},
    {"RSYPD", "RSYPD", "simulated years/day", "TRANSFER or CLEAN jobs that end after a SIM job starts"},
    {"CHSY", "CHSY", "core-hours/simulated year", "SIM jobs and their cores (--processors-per-node)", true},
    {"JPSY", "JPSY", "J/simulated year", "the energy of SIM jobs (--history or --machine)", true},
    {"Total_core_hours", "SIM core-hours", "core-hours", "SIM jobs and their cores (--processors-per-node)", true},
    {"Total_energy", "SIM energy", "J", "the energy of SIM jobs (--history or --machine)", true},
    {"Total_footprint", "SIM footprint", "g CO2", "energy, and --cf with --pue or a machine's carbon trace", true},
    {"Billed_core_hours", "Billed core-hours", "core-hours", "the cores of all jobs (--processors-per-node)", true},
    {"Occupied_core_hours", "Occupied core-hours", "core-hours", "the cores and threads of all jobs", true},
    {"wall_days", "Duration", "days", "a run that completes, and on a machine a load that lasts as long"},
    {"calendar_days", "Calendar time", "days", "the duration"},
});

// The position of a key in `forecast_figures`. A wrong key does not compile.
consteval std::size_t forecast_figure_called(std::string_view key) {
  std::size_t position = 0;
  while (forecast_figures.at(position).key != key) ++position;
  return position;
}

struct Spread {
  // Over the runs that completed, by nearest rank.
  double p05 = 0;
  double median = 0;
  double p95 = 0;
  // The range in which the truth lies nine times in ten, where that is known; see ranges.hpp.
  Figure low;
  Figure high;
};

// When a running experiment will end, on its history's clock.
struct FinishTimes {
  double low_s = 0;
  double median_s = 0;
  double high_s = 0;
};

// What the rest of an experiment really took, where its history goes on to the end.
struct ActualRest {
  double calendar_days = 0;
  Figure sim_core_hours;
};

// How far a running experiment has come at time 0 of its forecast.
struct Progress {
  double as_of_s = 0;
  std::size_t jobs_done = 0;
  std::size_t jobs_running = 0;
  std::size_t jobs_left = 0;
  double years_done = 0;
  double years_left = 0;  // Those of running jobs too.
  Figure spent_core_hours;
  std::optional<FinishTimes> finish;
  std::optional<ActualRest> actual;
};

struct VariantForecast {
  std::vector<Override> overrides;
  std::size_t jobs = 0;
  std::size_t runs = 0;
  std::size_t completed = 0;
  std::int64_t chunks = 0;            // Of each member.
  std::optional<std::int64_t> cores;  // The k of SIM.
  std::optional<std::int64_t> wallclock_s;
  std::size_t pilot_jobs = 0;   // How many recorded jobs SIM can draw.
  std::optional<double> error;  // e, of SIM's run time.
  std::optional<bool> fits;     // Unset without a deadline or a budget.
  std::optional<Progress> progress;
  bool is_sim_done = false;                     // There are SIM jobs, and all were done at time 0.
  bool lacks_recorded_energy = false;           // The histories are the only source of SIM's energy, and have none.
  std::vector<std::string> unrounded_sections;  // Their jobs are not rounded up to nodes, whose size is unknown.
  std::array<std::optional<Spread>, forecast_figures.size()> figures;
  // Of the run of median duration, with the variant's configuration: `compute_metrics` takes it as it is.
  std::optional<History> median_history;
};

struct Forecast {
  std::vector<VariantForecast> variants;
  std::vector<HistoryReading> histories;
  std::optional<std::size_t> best;  // The cheapest variant that fits.
  double calendar_factor = 1;
  std::vector<std::string> errors;  // The figures hold, but the forecast is not what was asked for.
};

// No result depends on the number of threads.
[[nodiscard]] Forecast make_forecast(const ForecastRequest& request, ThreadPool& pool, const Reporter& reporter);

// What the figure at this position lacks in the variants where it is unknown, as words that can follow "needs".
[[nodiscard]] std::string needs_of_figure(const Forecast& forecast, std::size_t figure);

// Refuses, before any work is done, a folder in which the forecast would replace its own history or a user's file.
void refuse_output_over_history(const ForecastRequest& request, const std::filesystem::path& folder);
// Writes FOLDER/VARIANT/history.csv for each variant that has a median run, counting from 0, in place of those of
// the last forecast there, which the folder has a record of. It never holds some of each. Any other file stays.
void write_median_histories(const Forecast& forecast, const ForecastRequest& request,
                            const std::filesystem::path& folder, const Reporter& reporter);

}  // namespace rackcast

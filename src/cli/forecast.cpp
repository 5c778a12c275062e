#include <algorithm>
#include <cmath>
#include <functional>

#include "base/text.hpp"
#include "cli/commands.hpp"
#include "cli/text_table.hpp"
#include "climate/forecast/forecast_json.hpp"
#include "climate/forecast/ranges.hpp"

namespace rackcast::cli {
namespace {

// A table with a row for each figure, and a column for each variant.
class VariantTable {
 public:
  explicit VariantTable(const std::vector<VariantForecast>& variants) : variants_(variants) {}

  // A row whose cells are all empty is left out.
  void add(std::string_view label, std::string_view unit,
           const std::function<std::string(const VariantForecast&)>& cell_of) {
    TextRow row{std::string(label)};
    for (const VariantForecast& variant : variants_) row.push_back(cell_of(variant));
    if (std::all_of(row.begin() + 1, row.end(), std::ranges::empty)) return;
    row.emplace_back(unit);
    rows_.push_back(std::move(row));
  }

  [[nodiscard]] std::string text() const { return text_table(rows_, "l" + std::string(variants_.size(), 'r')); }

 private:
  const std::vector<VariantForecast>& variants_;
  std::vector<TextRow> rows_;
};

std::string figure_or_unknown(Figure figure) { return figure ? readable(*figure) : "unknown"; }

// "2025-03-12 17:35".
std::string minute_text(double time_s) {
  if (time_s > in_seconds(last_time)) return "after 9999";
  return iso_instant(Millis{std::llround(time_s * 1000)}).substr(0, 16).replace(10, 1, " ");
}

void add_outline_rows(VariantTable& table, const Forecast& forecast) {
  const auto position_of = [&](const VariantForecast& variant) {
    return static_cast<std::size_t>(&variant - forecast.variants.data());
  };
  if (forecast.variants.size() > 1)
    table.add("Variant", "", [&](auto& variant) { return with_thousands(position_of(variant)); });
  const std::vector<Override>& keys = forecast.variants.front().overrides;
  for (std::size_t key = 0; key < keys.size(); ++key) {
    table.add(keys[key].key, "", [&](auto& variant) { return variant.overrides[key].value; });
  }
  table.add("Fits", "", [&](const VariantForecast& variant) {
    if (!variant.fits) return "";
    return forecast.best == position_of(variant) ? "yes, best" : *variant.fits ? "yes" : "no";
  });
  table.add("Chunks", "", [](auto& variant) { return variant.chunks > 0 ? with_thousands(variant.chunks) : ""; });
  table.add("SIM cores", "", [](auto& variant) { return variant.cores ? with_thousands(*variant.cores) : ""; });
  table.add("SIM wallclock", "", [](const VariantForecast& variant) {
    return variant.wallclock_s ? fmt("{:02}:{:02}", *variant.wallclock_s / 3600, *variant.wallclock_s / 60 % 60) : "";
  });
  table.add("SIM jobs to draw from", "",
            [](auto& variant) { return variant.pilot_jobs > 0 ? with_thousands(variant.pilot_jobs) : ""; });
  table.add("Jobs", "", [](auto& variant) { return with_thousands(variant.jobs); });
  table.add("Runs completed", "", [](auto& variant) { return fmt("{} of {}", variant.completed, variant.runs); });
}

void add_progress_rows(VariantTable& table) {
  const auto add = [&](std::string_view label, std::string_view unit,
                       const std::function<std::string(const Progress&)>& cell_of) {
    table.add(label, unit,
              [&](const VariantForecast& variant) { return variant.progress.transform(cell_of).value_or(""); });
  };
  add("As of", "", [](auto& at) { return minute_text(at.as_of_s); });
  add("Jobs done, running and left", "",
      [](auto& at) { return fmt("{}, {}, {}", at.jobs_done, at.jobs_running, at.jobs_left); });
  add("Simulated so far", "years",
      [](auto& at) { return fmt("{} of {}", readable(at.years_done), readable(at.years_done + at.years_left)); });
  add("Spent so far", "core-hours", [](auto& at) { return figure_or_unknown(at.spent_core_hours); });
  add("Finish", "", [](auto& at) { return at.finish ? minute_text(at.finish->median_s) : "unknown"; });
  add("  early", "", [](auto& at) { return at.finish ? minute_text(at.finish->low_s) : ""; });
  add("  late", "", [](auto& at) { return at.finish ? minute_text(at.finish->high_s) : ""; });
  add("Actual calendar time", "days", [](auto& at) { return at.actual ? readable(at.actual->calendar_days) : ""; });
  add("Actual SIM core-hours", "core-hours",
      [](auto& at) { return at.actual ? figure_or_unknown(at.actual->sim_core_hours) : ""; });
}

// The result is empty without a history, and otherwise ends in an empty line.
std::string history_readings_text(const std::vector<HistoryReading>& readings) {
  if (readings.empty()) return "";
  std::vector<TextRow> rows{{"History", "SYPD", "SIM cores", "", "Chunk"}};
  for (const HistoryReading& reading : readings) {
    rows.push_back({reading.source, figure_or_unknown(reading.sypd), figure_or_unknown(reading.cores),
                    std::string(reading.cores ? origin_of_cores(reading) : ""),
                    reading.chunk ? chunk_length_text(*reading.chunk) : "none",
                    std::string(reading.chunk ? origin_of_chunk(reading) : "")});
  }
  std::string text = text_table(rows, "lrr");
  for (const std::string& note : notes_on_readings(readings)) text += note + "\n";
  return text + "\n";
}

std::string forecast_for_people(const Forecast& forecast) {
  VariantTable table(forecast.variants);
  add_outline_rows(table, forecast);
  add_progress_rows(table);
  for (std::size_t figure = 0; figure < forecast_figures.size(); ++figure) {
    const bool lacks_input = std::ranges::any_of(forecast.variants, [&](const VariantForecast& variant) {
      return variant.completed > 0 && !variant.figures[figure];
    });
    const ForecastFigure& named = forecast_figures[figure];
    const std::string unit = lacks_input ? "needs " + needs_of_figure(forecast, figure) : std::string(named.unit);
    table.add(named.label, unit, [&](auto& variant) {
      return variant.figures[figure] ? readable(variant.figures[figure]->median) : "unknown";
    });
    table.add("  low to high", "", [&](const VariantForecast& variant) {
      const std::optional<Spread>& spread = variant.figures[figure];
      return spread && spread->low < spread->high ? fmt("{} to {}", readable(*spread->low), readable(*spread->high))
                                                  : "";
    });
  }
  return fmt("{}\n{}{}\n", table.text(), history_readings_text(forecast.histories),
             join(notes_on_ranges(forecast), "\n"));
}

}  // namespace

int run_forecast(const ForecastCommand& command, Console& console) {
  const auto show = [&](const Forecast& forecast) {
    console.print(command.prints_json ? forecast_json(forecast) : forecast_for_people(forecast));
  };
  return console.exit_status_after(command.execute(console.reporter(), show));
}

}  // namespace rackcast::cli

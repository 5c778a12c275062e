#include <algorithm>

#include "base/text.hpp"
#include "cli/commands.hpp"
#include "cli/text_table.hpp"

namespace rackcast::cli {
namespace {

// The text is empty if both ends of the range would be printed alike.
std::string range_text(const std::optional<Spread>& spread) {
  if (!spread || readable(spread->p05) == readable(spread->p95)) return "";
  return fmt("{} to {}", readable(spread->p05), readable(spread->p95));
}

// The table has a row for each figure, and a column for each variant.
std::string forecast_table(const std::vector<VariantForecast>& variants) {
  std::vector<TextRow> rows;
  const auto add_row = [&](std::string_view label, std::string_view unit, const auto& cell_of) {
    TextRow& row = rows.emplace_back(1, std::string(label));
    for (const VariantForecast& variant : variants) row.push_back(cell_of(variant));
    row.emplace_back(unit);
  };
  if (variants.size() > 1) {
    add_row("Variant", "", [&](const VariantForecast& variant) { return std::to_string(&variant - variants.data()); });
  }
  for (std::size_t key = 0; key < variants.front().overrides.size(); ++key) {
    add_row(variants.front().overrides[key].key, "",
            [&](const VariantForecast& variant) { return variant.overrides[key].value; });
  }
  add_row("Jobs", "",
          [](const VariantForecast& variant) { return with_thousands(static_cast<long long>(variant.jobs)); });
  add_row("Runs completed", "",
          [](const VariantForecast& variant) { return fmt("{} of {}", variant.completed, variant.runs); });
  for (std::size_t figure = 0; figure < forecast_figures.size(); ++figure) {
    const bool lacks_input = std::ranges::any_of(
        variants, [&](const VariantForecast& variant) { return variant.completed > 0 && !variant.figures[figure]; });
    const ForecastFigure& named = forecast_figures[figure];
    add_row(named.label, lacks_input ? fmt("needs {}", named.needs) : std::string(named.unit),
            [&](const VariantForecast& variant) {
              return variant.figures[figure] ? readable(variant.figures[figure]->median) : "unknown";
            });
    const auto range_of = [&](const VariantForecast& variant) { return range_text(variant.figures[figure]); };
    if (!std::ranges::all_of(variants, std::ranges::empty, range_of)) add_row("  5% to 95%", "", range_of);
  }
  return text_table(rows, "l" + std::string(variants.size(), 'r'));
}

std::string_view forecast_caveat(const Forecast& forecast) {
  if (std::ranges::all_of(forecast.variants, [](const VariantForecast& variant) { return variant.runs == 1; })) {
    return "One run gives no range. The figures are only as good as the times that went in.\n";
  }
  return "Each figure is the median of the runs, with their 5th to 95th percentile. That range is the spread of the\n"
         "draws, not the error of the forecast: in real histories, later runs mostly fall outside it.\n";
}

}  // namespace

int run_forecast(const ForecastCommand& command, Console& console) {
  const auto show = [&](const Forecast& forecast) {
    if (command.prints_json) return console.print(forecast_json(forecast));
    console.print(fmt("{}\n{}", forecast_table(forecast.variants), forecast_caveat(forecast)));
  };
  return console.exit_status_after(command.execute(console.reporter(), show));
}

}  // namespace rackcast::cli

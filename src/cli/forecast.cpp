#include "climate/forecast/forecast.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "cli/command.hpp"
#include "cli/console.hpp"
#include "cli/metrics_options.hpp"
#include "cli/text_table.hpp"
#include "climate/report/pages.hpp"

namespace rackcast::cli {
namespace {

Millis time_span_of(std::string_view option, std::string_view written) {
  if (const std::optional<Millis> span = parse_time_span(written)) return *span;
  throw UsageError(fmt("{} is {}; it must be a time with its unit, such as 90s, 45m or 2h, of at most 100 years",
                       option, in_quotes(written)));
}

void check_forecast_options(const Arguments& arguments) {
  if (arguments.has("--wait") && arguments.has("--machine")) {
    throw UsageError("--wait and --machine both say how long jobs queue; give one");
  }
  if (arguments.has("--start") && !arguments.has("--machine")) throw UsageError("--start needs --machine");
  for (const std::string_view option : {"--history", "--machine", "--output"}) {
    if (arguments.text(option) == "") throw UsageError(fmt("{} is empty; it must be a path", option));
  }
  for (const std::string_view option : {"--run", "--expid"}) {
    if (arguments.has(option) && !arguments.has("--history")) throw UsageError(fmt("{} needs --history", option));
  }
}

ForecastRequest forecast_request_of(const Arguments& arguments) {
  check_forecast_options(arguments);
  ForecastRequest request{.configuration = *arguments.text("CONF"),
                          .history = arguments.text("--history"),
                          .history_options = history_options_of(arguments),
                          .machine = arguments.text("--machine"),
                          .metrics = metrics_options_of(arguments),
                          .runs = arguments.integer("--runs", 1, most_forecast_runs),
                          .seed = arguments.integer("--seed", INT64_MIN).value_or(0)};
  if (const auto wait = arguments.text("--wait")) request.wait = time_span_of("--wait", *wait);
  if (const auto start = arguments.text("--start")) request.start = time_span_of("--start", *start);
  for (const std::string& written : arguments.all("--time")) {
    const std::vector<std::string_view> parts = split(written, '=');
    if (parts.size() != 2 || trim(parts[0]).empty()) {
      throw UsageError(fmt("--time is {}; it must be SECTION=T, such as SIM=45m", in_quotes(written)));
    }
    request.run_times[to_upper(trim(parts[0]))] = time_span_of(fmt("--time {}", parts[0]), parts[1]);
  }
  for (const std::string& written : arguments.all("--set")) {
    std::optional<VariedKey> varied = parse_varied_key(written);
    if (!varied) throw UsageError(fmt("--set is {}; it must be KEY=VALUE, or KEY=VALUE,VALUE", in_quotes(written)));
    request.varied.push_back(std::move(*varied));
  }
  if (const auto folder = arguments.text("--output")) refuse_output_over_history(request, *folder);
  return request;
}

// Empty if there is none to see.
std::string range_text(const std::optional<Spread>& spread) {
  if (!spread || readable(spread->p05) == readable(spread->p95)) return "";
  return fmt("{} to {}", readable(spread->p05), readable(spread->p95));
}

// The variants side by side.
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

int run_forecast(const Arguments& arguments, Console& console) {
  const ForecastRequest request = forecast_request_of(arguments);
  const std::optional<std::int64_t> threads = arguments.integer("--parallelism", 1, 4096);
  const std::optional<std::string> report = arguments.text("--report");
  if (report) refuse_report_over_other_file(*report);
  ThreadPool pool(threads ? static_cast<std::size_t>(*threads) : available_cores());
  const Sinks sinks = console.sinks();
  const Forecast forecast = make_forecast(request, pool, sinks);
  console.print(arguments.has("--json") ? forecast_json(forecast)
                                        : fmt("{}\n{}", forecast_table(forecast.variants), forecast_caveat(forecast)));
  if (const auto folder = arguments.text("--output")) write_median_histories(forecast, *folder);
  if (report) write_forecast_page(forecast, request, sinks.warnings, *report);
  for (const std::string& error : forecast.errors) console.tell("error", error);
  return forecast.errors.empty() ? 0 : 1;
}

}  // namespace

Command forecast_command() {
  std::vector<Option> options{
      {"CONF", "", "An Autosubmit experiment folder, its conf folder or one YAML file", true},
      {"--history", "PATH", "Draw run times, waits and power from this job history"},
      {"--time", "SECTION=T", "A section's run time, such as SIM=45m; '*=60s' is for all that lack one", false, true},
      {"--wait", "T", "How long every batch job queues"},
      {"--machine", "EXPERIMENT", "Queue on this simulated machine, among its other users"},
      {"--start", "T", "Begin this long after the machine's time zero; drawn by default"},
      {"--set", "KEY=VALUE,...", "Override a key of the configuration; several values are compared", false, true},
      {"--runs", "N", "Runs of each variant: by default 200, 20 on a machine, 1 if nothing is drawn"},
      {"--seed", "S", "The seed of the draws; 0 by default"},
      {"--json", "", "Print JSON instead of a table"},
      {"--report", "FILE", "Also write an HTML page with charts"},
      {"-o,--output", "DIR", "Write each variant's median run as DIR/VARIANT/history.csv"},
      {"-p,--parallelism", "N", "Threads; no result depends on it"}};
  for (const Option& shared : shared_metrics_options()) options.push_back(shared);
  return {"forecast", "Forecast the duration, cost and metrics of a climate experiment", std::move(options),
          run_forecast};
}

}  // namespace rackcast::cli

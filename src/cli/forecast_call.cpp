#include "cli/forecast_call.hpp"

#include "base/text.hpp"
#include "cli/experiment_options.hpp"
#include "cli/metrics_options.hpp"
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

}  // namespace

std::vector<Option> forecast_call_options() {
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
      parallelism_option};
  for (const Option& shared : shared_metrics_options()) options.push_back(shared);
  return options;
}

std::vector<std::string> call_forecast(const Arguments& arguments, const Reporter& reporter,
                                       const std::function<void(const Forecast&)>& show) {
  const ForecastRequest request = forecast_request_of(arguments);
  ThreadPool pool(threads_of(arguments));
  const std::optional<std::string> report = arguments.text("--report");
  if (report) refuse_report_over_other_file(*report);
  const Forecast forecast = make_forecast(request, pool, reporter);
  show(forecast);
  if (const auto folder = arguments.text("--output")) write_median_histories(forecast, request, *folder, reporter);
  if (report) write_forecast_page(forecast, request, reporter.warnings, *report, reporter.stop);
  return forecast.errors;
}

}  // namespace rackcast::cli

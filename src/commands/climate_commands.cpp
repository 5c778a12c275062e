#include "commands/climate_commands.hpp"

#include <chrono>
#include <ranges>

#include "base/number_text.hpp"
#include "base/text.hpp"
#include "climate/report/pages.hpp"
#include "io/text/typed_time.hpp"

namespace rackcast {
namespace {

// Reads "288", or "1:144:288" for a job with several components.
std::vector<std::int64_t> component_counts_in(const GivenValue& given) {
  std::vector<std::int64_t> counts;
  for (const std::string_view part : split(given.text, ':')) {
    counts.push_back(whole_text_as<std::int32_t>(part).value_or(-1));
    if (counts.back() < 0) given.refuse(fmt("a whole number from 0 to {}, or several as in 1:144:288", INT32_MAX));
  }
  return counts;
}

Millis time_span_in(const GivenValue& given) {
  const std::optional<Millis> span = parse_time_span(given.text);
  if (!span) given.refuse("a time with its unit, such as 90s, 45m or 2h, of at most 100 years");
  return *span;
}

Millis deadline_in(const GivenValue& given) {
  const Millis span = time_span_in(given);
  if (span == Millis{0}) given.refuse("a time above 0, such as 90d");
  return span;
}

ChunkLength chunk_length_in(const GivenValue& given) {
  const std::optional<ChunkLength> length = parse_chunk_length(given.text);
  constexpr std::int64_t largest_size = 100'000;
  if (!length || length->size > largest_size) {
    given.refuse("a whole number of hours, days, months or years up to 100,000, such as 1month or 5days");
  }
  return *length;
}

// A number counts seconds, as in a CSV history.
void set_as_of(ForecastRequest& request, const GivenValue& given) {
  request.is_as_of_now = equal_ignoring_case(given.text, "now");
  const Millis now = std::chrono::floor<std::chrono::seconds>(std::chrono::system_clock::now().time_since_epoch());
  request.as_of_s = request.is_as_of_now ? in_seconds(now) : whole_text_as_finite(given.text);
  if (!request.as_of_s) request.as_of_s = parse_unambiguous_time(given.text).transform(in_seconds);
  if (!request.as_of_s || *request.as_of_s < in_seconds(first_time) || *request.as_of_s > in_seconds(last_time)) {
    given.refuse("now, a date such as 2025-03-12T17:35, or seconds as in the history");
  }
}

void add_run_time(ForecastRequest& request, const GivenValue& given) {
  const std::vector<std::string_view> parts = given.entry.empty() ? split(given.text, '=') : given.entry;
  if (parts.size() != 2 || trim(parts[0]).empty()) given.refuse("SECTION=T, such as SIM=45m");
  request.run_times[to_upper(trim(parts[0]))] = time_span_in({fmt("{} {}", given.option, parts[0]), parts[1]});
}

VariedKey varied_key_in(const GivenValue& given) {
  std::optional<VariedKey> varied =
      given.entry.empty() ? parse_varied_key(given.text) : VariedKey{std::string(trim(given.text))};
  if (!varied || varied->key.empty()) given.refuse("KEY=VALUE, or KEY=VALUE,VALUE");
  for (const std::string_view value : given.entry | std::views::drop(1)) varied->values.emplace_back(trim(value));
  return *varied;
}

Option report_option(std::optional<std::filesystem::path>& report) {
  return {"--report", "FILE", "Also write an HTML page with charts", as_path(report)};
}

// Adds the rows that `metrics` and `forecast` share to a command's own.
OptionTable with_metrics_options(MetricsOptions& metrics, HistoryOptions& history, OptionTable table) {
  const auto as_counts = [](std::vector<std::int64_t>& counts) { return as_parsed(counts, component_counts_in); };
  const auto set_sim = [&](const GivenValue& given) {
    metrics.sim_section = history.sim_section = given.filled("a name");
  };
  const OptionTable shared{
      {"--processors", "P", "MPI ranks of a SIM job; 1:144:288 for a heterogeneous one",
       as_counts(metrics.resources.processors)},
      {"--nodes", "N", "Nodes of a SIM job", as_counts(metrics.resources.nodes)},
      {"--tasks", "T", "Ranks on each node", as_counts(metrics.resources.tasks)},
      {"--processors-per-node", "N", "Cores of a node", as_counts(metrics.resources.processors_per_node)},
      {"--cf", "G", "Grams of CO2 per MWh", as_positive(metrics.carbon_g_per_mwh)},
      {"--pue", "X", "Power usage effectiveness", as_positive(metrics.pue)},
      {"--sim", "NAME", "The section that runs the model (SIM)", {OptionKind::text, set_sim}},
      {"--post", "NAME", "The section that post-processes (POST)", as_name(metrics.post_section)},
      {"--run", "ID", "Of a database, use this run alone", as_integer(history.run, 0)},
      {"--expid", "ID", "Of sacct output, use this experiment", as_name(history.expid)}};
  table.insert(table.end(), shared.begin(), shared.end());
  return table;
}

void check_forecast_options(const ForecastRequest& request) {
  if (request.wait && request.machine) throw UsageError("--wait and --machine both say how long jobs queue; give one");
  if (request.start && !request.machine) throw UsageError("--start needs --machine");
  if (request.as_of_s && !request.is_for_remaining) throw UsageError("--as-of needs --remaining");
  if (request.is_for_remaining && (request.machine || request.years)) {
    throw UsageError(fmt("--remaining cannot be combined with {}", request.machine ? "--machine" : "--years"));
  }
  const bool has_history = !request.histories.empty() || request.is_for_remaining;
  if (request.history_options.run && !has_history) throw UsageError("--run needs --history");
  if (request.history_options.expid && !has_history) throw UsageError("--expid needs --history");
  if (request.history_chunk && !has_history) throw UsageError("--history-chunk needs --history");
  if (request.threads_per_core && !has_history) throw UsageError("--threads-per-core needs --history");
  if (request.history_options.run && request.histories.size() > 1) {
    throw UsageError("--run names a run of one database, so it cannot be combined with several --history");
  }
}

std::vector<ComparedHistory> compared_histories_of(const MetricsCommand& command) {
  if (command.history.run && (command.paths.size() > 1 || command.is_by_run)) {
    throw UsageError(fmt("--run names one run of one database, so it cannot be combined with {}",
                         command.is_by_run ? "--by-run" : "several paths"));
  }
  const std::vector<std::filesystem::path>& configurations = command.configurations;
  if (configurations.size() > 1 && configurations.size() != command.paths.size()) {
    throw UsageError(fmt("--conf is given {} times for {}; give it once, or once for each path", configurations.size(),
                         count_of(command.paths.size(), "path")));
  }
  std::vector<ComparedHistory> histories;
  for (const std::string& path : command.paths) {
    HistoryOptions options = command.history;
    if (!configurations.empty()) options.configuration = configurations[histories.size() % configurations.size()];
    histories.push_back({path, options});
  }
  return histories;
}

}  // namespace

OptionTable WorkflowCommand::options() {
  return {{"CONF", "", "An experiment folder, its conf folder or one YAML file", as_path(configuration), Occurs::once},
          {"--edges", "", "Print every edge as CSV (parent,child) instead of an overview", as_flag(prints_edges)}};
}

OptionTable MetricsCommand::options() {
  return with_metrics_options(
      request, history,
      {{"PATH", "",
        "An Autosubmit experiment folder or database, sacct output, a CSV table, or a simulated run; several are "
        "compared",
        as_paths(paths), Occurs::at_least_once},
       {"--by-run", "", "Compare the runs of a database", as_flag(is_by_run)},
       {"--json", "", "Print one JSON object, with every job", as_flag(prints_json)},
       not_in_python({"--csv", "", "Print one row of figures for each experiment", as_flag(prints_csv)}),
       report_option(report),
       {"--conf", "PATH", "The configuration: an experiment folder, its conf folder or a YAML file",
        as_paths(configurations), Occurs::any_number},
       {"--chunk-size", "N", "The length of a chunk, in --chunk-unit", as_integer(chunk_size, 1, INT32_MAX)},
       {"--chunk-unit", "UNIT", "The unit of --chunk-size", as_choice(chunk_unit, chunk_unit_names)},
       {"--drop-outliers", "", "Leave out SIM jobs whose run time is far from the others'",
        as_flag(request.drops_outliers)}});
}

std::vector<std::string> MetricsCommand::execute(const Reporter& reporter,
                                                 const std::function<void(const HistoryComparison&)>& show) const {
  if (prints_json && prints_csv) throw UsageError("--json and --csv both say what to print; give one");
  const std::vector<ComparedHistory> histories = compared_histories_of(*this);
  if (!chunk_size != !chunk_unit) throw UsageError("--chunk-size and --chunk-unit must be given together");
  MetricsOptions complete = request;
  if (chunk_size) complete.chunk_length = ChunkLength{*chunk_size, *chunk_unit};
  if (report) refuse_report_over_other_file(*report);
  const HistoryComparison comparison{compare_histories(histories, complete, is_by_run, reporter),
                                     paths.size() == 1 && !is_by_run};
  show(comparison);
  if (report && comparison.is_single) {
    write_history_page(comparison.rows.front().metrics, paths.front(), reporter.warnings, *report, reporter.stop);
  } else if (report) {
    write_experiments_page(comparison.rows, reporter.warnings, *report);
  }
  return errors_of(comparison.rows);
}

OptionTable ForecastCommand::options() {
  const auto add_time = [this](const GivenValue& given) { add_run_time(request, given); };
  const auto set_moment = [this](const GivenValue& given) { set_as_of(request, given); };
  return with_metrics_options(
      request.metrics, request.history_options,
      {{"CONF", "", "An Autosubmit experiment folder, its conf folder or one YAML file", as_path(request.configuration),
        Occurs::once},
       {"--history", "PATH", "Draw run times, waits and power from this job history", as_paths(request.histories),
        Occurs::any_number},
       {"--history-chunk", "LENGTH",
        "The chunks of histories that do not tell theirs, such as 1month; CONF's by default",
        as_parsed(request.history_chunk, chunk_length_in)},
       {"--threads-per-core", "N", "How many CPUs the histories record for each core; 1 by default",
        as_integer(request.threads_per_core, 1, 64)},
       {"--remaining", "", "Forecast the rest of a running experiment, from its own history or the first --history",
        as_flag(request.is_for_remaining)},
       {"--as-of",
        "TIME",
        "The moment at which that rest begins, or now; by default the history's latest time",
        {OptionKind::text, set_moment}},
       {"--scaling", "FILE", "A table of the model's SYPD by cores", as_path(request.scaling)},
       {"--startup", "T", "The part of a SIM job's time that grows neither with its length nor its size",
        as_parsed(request.startup, time_span_in)},
       {"--years", "Y", "Give each member the chunks for so many years", as_positive(request.years)},
       {"--fit-wallclock", "", "Set SIM's WALLCLOCK from its run times", as_flag(request.fits_wallclock)},
       {"--deadline", "T", "Choose the cheapest variant whose calendar time is within T, such as 90d",
        as_parsed(request.deadline, deadline_in)},
       {"--budget", "CORE_HOURS", "Choose the cheapest variant that occupies at most so many core-hours",
        as_positive(request.budget_core_hours)},
       {"--calendar-factor", "F", "Calendar days for each day of duration; 1.4 by default",
        as_positive(request.calendar_factor)},
       {"--time",
        "SECTION=T",
        "A section's run time, such as SIM=45m; '*=60s' is for all that lack one",
        {OptionKind::entries, add_time},
        Occurs::any_number},
       {"--wait", "T", "How long every batch job queues", as_parsed(request.wait, time_span_in)},
       {"--machine", "EXPERIMENT", "Queue on this simulated machine, among its other users", as_path(request.machine)},
       {"--start", "T", "Begin this long after the machine's time zero; drawn by default",
        as_parsed(request.start, time_span_in)},
       {"--set", "KEY=VALUE,...", "Override a key of the configuration; several values are compared",
        as_each(request.varied, varied_key_in, OptionKind::entries), Occurs::any_number},
       {"--runs", "N", "Runs of each variant: by default 200, 20 on a machine, 1 if nothing is drawn",
        as_integer(request.runs, 1, most_forecast_runs)},
       {"--seed", "S", "The seed of the draws; 0 by default", as_integer(request.seed, INT64_MIN)},
       {"--json", "", "Print JSON instead of a table", as_flag(prints_json)},
       report_option(report),
       {"-o,--output", "DIR", "Write each variant's median run as DIR/VARIANT/history.csv", as_folder(output)},
       threads.option()});
}

std::vector<std::string> ForecastCommand::execute(const Reporter& reporter,
                                                  const std::function<void(const Forecast&)>& show) const {
  check_forecast_options(request);
  if (output) refuse_output_over_history(request, *output);
  if (report) refuse_report_over_other_file(*report);
  ThreadPool pool(threads.value());
  const Forecast forecast = make_forecast(request, pool, reporter);
  show(forecast);
  if (output) write_median_histories(forecast, request, *output, reporter);
  if (report) write_forecast_page(forecast, request, reporter.warnings, *report, reporter.stop);
  return forecast.errors;
}

}  // namespace rackcast

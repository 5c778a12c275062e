#include "climate/report/pages.hpp"

#include <algorithm>
#include <cmath>
#include <ranges>
#include <span>

#include "base/text.hpp"
#include "climate/forecast/forecast_json.hpp"
#include "climate/forecast/ranges.hpp"
#include "climate/metrics/explanation.hpp"
#include "climate/report/job_charts.hpp"
#include "io/files/own_files.hpp"
#include "results/report/page.hpp"

namespace rackcast {
namespace {

constexpr std::size_t most_jobs_of_history = 5000;
constexpr std::size_t most_charted_variants = 12;
constexpr std::size_t most_jobs_of_forecast = 6000;

// Every experiment has a folder "conf", so that name does not tell which experiment it is.
std::string experiment_title_of(const std::filesystem::path& path) {
  const std::string title = page_title_of(path);
  return title == "conf" ? page_title_of(path / "..") : title;
}

void write_in_its_folder(JsonWriter data, const std::filesystem::path& file) {
  write_own_file(file, [&] { write_page(std::move(data), file); });
}

// The data on where a history lost time and core-hours, as one object.
void put_loss_tables(JsonWriter& json, const Metrics& metrics) {
  const Losses& losses = metrics.losses;
  const auto begin_job = [&](std::size_t job) -> JsonWriter& {
    return json.begin_object().key("name").value(page_label(metrics.names[metrics.jobs[job].name]));
  };
  const LostTime lost = losses.lost_time.value_or(LostTime{});
  json.begin_object().key("span_s").value(lost.span_s).key("parts").begin_list();
  for (const LostTimePart& part : lost_time_parts | std::views::drop(1)) {
    json.begin_object().key("key").value(part.key).key("label").value(part.label);
    json.key("time_s").value(lost.*part.seconds).end_object();
  }
  json.end_list().key("worst").begin_list();
  for (const PathStep& step : losses.worst_steps()) {
    begin_job(step.job).key("queue_s").value(step.queue_s).key("failed_s").value(step.failed_s);
    json.key("idle_s").value(step.idle_s).end_object();
  }
  json.end_list().key("slowest").begin_list();
  for (const std::size_t job : losses.slowest) {
    begin_job(job).key("run_s").value(metrics.jobs[job].run_s());
    json.key("sypd").value(metrics.figures_of_job(metrics.jobs[job]).sypd).end_object();
  }
  json.end_list().key("wasted").begin_object().key("attempts").value(losses.wasted.attempts);
  json.key("run_s").value(losses.wasted.run_s).key("core_hours").value(losses.wasted.core_hours);
  json.end_object().end_object();
}

void put_variant(JsonWriter& json, const VariantForecast& variant) {
  json.key("set").begin_list();
  for (const Override& given : variant.overrides) {
    json.begin_list().value(page_label(given.key)).value(page_label(given.value)).end_list();
  }
  json.end_list().key("jobs").value(variant.jobs);
  put_variant_outline(json, variant);
  json.key("ranges").begin_list();
  for (const std::optional<Spread>& range : variant.figures) {
    if (range) {
      json.begin_list().value(range->low).value(range->median).value(range->high).end_list();
    } else {
      json.null();
    }
  }
  json.end_list();
}

// Those who are sent the page must see what the pilots were taken to be, too.
void put_history_notes(JsonWriter& json, std::span<const HistoryReading> readings) {
  constexpr std::size_t most_described = 20;
  for (const HistoryReading& reading : readings.first(std::min(readings.size(), most_described))) {
    std::vector<std::string> parts;
    if (reading.cores) {
      parts.push_back(fmt("{} cores ({})", with_thousands(std::llround(*reading.cores)), origin_of_cores(reading)));
    }
    if (reading.chunk)
      parts.push_back(fmt("chunks of {} ({})", chunk_length_text(*reading.chunk), origin_of_chunk(reading)));
    if (parts.empty()) continue;
    json.value(fmt("The history {} is read with {}.", page_label(page_title_of(reading.source)), join(parts, " and ")));
  }
}

}  // namespace

void refuse_report_over_other_file(const std::filesystem::path& file) {
  std::error_code error;
  if (!file.has_filename() || is_directory(file, error)) {
    throw InputError(
        fmt("the report's file is {}; it must be a file name, such as report.html", in_quotes(file.string())));
  }
  if (exists(file, error) && !is_regular_file(file, error)) {
    throw InputError(Place{file.string()}, "is not a regular file, so the report does not replace it");
  }
  OwnFiles(file.parent_path()).refuse_if_of_user(file);
}

void write_history_page(const Metrics& metrics, const std::filesystem::path& source, const Warnings& warnings,
                        const std::filesystem::path& file, const std::stop_token& stop) {
  std::vector<std::string> errors;
  if (!metrics.error.empty()) errors.push_back(metrics.error);
  JsonWriter json = begin_page("history", experiment_title_of(source), {errors, errors.size() + warnings.all().size()});
  json.key("member_count").value(metrics.extent.members).key("drops_outliers").value(metrics.drops_outliers);
  json.key("platform").value(page_label(metrics.platform.name)).key("figures").begin_list();
  for (const ExplainedFigure& figure : explain_figures(metrics)) {
    json.begin_object().key("key").value(figure.key).key("label").value(figure.label).key("value").value(figure.value);
    json.key("unit").value(figure.unit).key("meaning").value(figure.meaning);
    json.key("why_missing").value(figure.why_missing).end_object();
  }
  json.end_list().key("notes").begin_list();
  for (const MetricsNote& note : metrics.notes) json.value(note.sentence);
  json.end_list().key("left_out_count").value(metrics.left_out.size());
  put_loss_tables(json.key("losses"), metrics);
  put_job_charts(json.key("charts"), metrics, most_jobs_of_history, stop);
  write_in_its_folder(std::move(json), file);
}

void write_experiments_page(const std::vector<LabelledMetrics>& rows, const Warnings& warnings,
                            const std::filesystem::path& file) {
  std::vector<std::string> errors;
  for (const auto& [label, metrics] : rows) {
    if (!metrics.error.empty()) errors.push_back(Place{page_label(label)}.describe(metrics.error));
  }
  JsonWriter json =
      begin_page("experiments", "Experiments side by side", {errors, errors.size() + warnings.all().size()});
  json.key("columns").begin_list();
  for (const SideBySideFigure& figure : side_by_side_figures({})) {
    json.begin_object().key("key").value(figure.key).key("label").value(figure.label);
    json.key("unit").value(figure.unit).end_object();
  }
  json.end_list().key("rows").begin_list();
  for (const auto& [label, metrics] : rows) {
    json.begin_object().key("label").value(page_label(label)).key("values").begin_list();
    for (const SideBySideFigure& figure : side_by_side_figures(metrics)) json.value(figure.value);
    json.end_list().end_object();
  }
  json.end_list();
  write_in_its_folder(std::move(json), file);
}

void write_forecast_page(const Forecast& forecast, const ForecastRequest& request, const Warnings& warnings,
                         const std::filesystem::path& file, const std::stop_token& stop) {
  const PageWarnings told{forecast.errors, forecast.errors.size() + warnings.all().size()};
  JsonWriter json = begin_page("forecast", experiment_title_of(request.configuration), told);
  json.key("best").value(forecast.best).key("notes").begin_list();
  for (const std::string& note : notes_on_ranges(forecast)) json.value(note);
  put_history_notes(json, forecast.histories);
  json.end_list().key("figures").begin_list();
  for (std::size_t position = 0; position < forecast_figures.size(); ++position) {
    const ForecastFigure& figure = forecast_figures[position];
    json.begin_object().key("key").value(figure.key).key("label").value(figure.label);
    json.key("unit").value(figure.unit).key("needs").value(needs_of_figure(forecast, position)).end_object();
  }
  json.end_list().key("variants").begin_list();
  const std::size_t charted = std::min(forecast.variants.size(), most_charted_variants);
  for (std::size_t index = 0; index < forecast.variants.size(); ++index) {
    const VariantForecast& variant = forecast.variants[index];
    put_variant(json.begin_object(), variant);
    if (index < charted && variant.median_history && !variant.median_history->attempts.empty()) {
      Warnings given_already;
      const Metrics metrics = compute_metrics(*variant.median_history, request.metrics, given_already, stop);
      put_job_charts(json.key("charts"), metrics, most_jobs_of_forecast / charted, stop);
    }
    json.end_object();
  }
  json.end_list();
  write_in_its_folder(std::move(json), file);
}

}  // namespace rackcast

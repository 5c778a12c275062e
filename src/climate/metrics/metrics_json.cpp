#include "climate/metrics/metrics_json.hpp"

#include <cmath>

#include "base/text.hpp"
#include "climate/metrics/explanation.hpp"
#include "io/json/json_writer.hpp"

namespace rackcast {
namespace {

// A whole number is written as one: 1700000000, not 1.7e+09.
void put_figure(JsonWriter& json, std::string_view key, Figure figure) {
  json.key(key);
  if (figure && std::abs(*figure) < 0x1p53 && *figure == std::trunc(*figure)) {
    json.value(static_cast<std::int64_t>(*figure));
  } else {
    json.value(figure);
  }
}

void put_common_fields(JsonWriter& json, const Metrics& metrics, const CountedJob& job, const Figures& figures) {
  json.key("name").value(metrics.names[job.name]);
  json.key("chunk").value(job.chunk > 0 ? std::optional(job.chunk) : std::nullopt);
  put_figure(json, "queue", job.queue_s);
  put_figure(json, "running", job.run_s());
  put_figure(json, "yps", job.years);
  put_figure(json, "SYPD", figures.sypd);
  put_figure(json, "ASYPD", figures.asypd);
}

void put_sim_job(JsonWriter& json, const Metrics& metrics, const CountedJob& job) {
  const Figures figures = metrics.figures_of_job(job);
  json.begin_object();
  put_common_fields(json, metrics, job, figures);
  put_figure(json, "start", job.start_s);
  put_figure(json, "finish", job.finish_s);
  put_figure(json, "ncpus", metrics.circumstances.cores);
  put_figure(json, "CHSY", figures.chsy);
  put_figure(json, "JPSY", figures.jpsy);
  put_figure(json, "energy", figures.energy_j);
  put_figure(json, "footprint", figures.footprint_g);
  json.key("outlier").value(job.is_outlier).end_object();
}

void put_experiment(JsonWriter& json, const Metrics& metrics) {
  for (const ExplainedFigure& figure : explain_figures(metrics)) put_figure(json, figure.key, figure.value);
  json.key("platform_info").begin_object().key("name").value(metrics.platform.name);
  put_figure(json, "CF", metrics.platform.carbon_g_per_mwh);
  put_figure(json, "PUE", metrics.platform.pue);
  json.end_object().key("error").value(!metrics.error.empty()).key("error_message").value(metrics.error);
  json.key("warnings_job_data").begin_list();
  for (const MetricsNote& note : metrics.notes) json.value(fmt("{}: {}", note.code, note.sentence));
  json.end_list().key("sections").begin_object();
  for (const SectionSums& section : metrics.sections) {
    json.key(section.name).begin_object().key("jobs").value(section.jobs);
    put_figure(json, "queue", section.queue_s);
    put_figure(json, "running", section.run_s);
    put_figure(json, "core_hours", section.core_hours);
    put_figure(json, "energy", section.energy_j);
    json.end_object();
  }
  json.end_object();
}

void put_losses(JsonWriter& json, const Metrics& metrics) {
  const Losses& losses = metrics.losses;
  json.key("lost_time");
  if (losses.lost_time) {
    json.begin_object();
    for (const LostTimePart& part : lost_time_parts) put_figure(json, part.key, *losses.lost_time.*part.seconds);
    json.end_object();
  } else {
    json.null();
  }
  json.key("wasted").begin_object().key("attempts").value(losses.wasted.attempts);
  put_figure(json, "running", losses.wasted.run_s);
  put_figure(json, "core_hours", losses.wasted.core_hours);
  json.end_object().key("slowest").begin_list();
  for (const std::size_t job : losses.slowest) json.value(metrics.names[metrics.jobs[job].name]);
  json.end_list();
}

void put_path_step(JsonWriter& json, const Metrics& metrics, const PathStep& step) {
  const CountedJob& job = metrics.jobs[step.job];
  json.begin_object().key("name").value(metrics.names[job.name]);
  json.key("section").value(metrics.section_names[job.section]);
  put_figure(json, "run", step.run_s);
  put_figure(json, "queue", step.queue_s);
  put_figure(json, "failed", step.failed_s);
  put_figure(json, "idle", step.idle_s);
  json.end_object();
}

// The members of an object that the caller opens and closes.
void put_metrics(JsonWriter& json, const Metrics& metrics, const std::function<void(std::string_view)>& write) {
  constexpr std::size_t piece_bytes = std::size_t{1} << 16U;
  const auto pass_on = [&] {
    if (json.text().size() < piece_bytes) return;
    write(json.text());
    json.forget_text();
  };
  put_experiment(json, metrics);
  put_losses(json, metrics);
  json.key("critical_path").begin_list();
  for (const PathStep& step : metrics.losses.critical_path) {
    put_path_step(json, metrics, step);
    pass_on();
  }
  json.end_list().key("considered").begin_list();
  for (const CountedJob& job : metrics.jobs) {
    if (metrics.considers(job)) put_sim_job(json, metrics, job);
    pass_on();
  }
  json.end_list().key("not_considered").begin_list();
  for (const LeftOutJob& job : metrics.left_out) {
    json.begin_object().key("name").value(metrics.names[job.name]);
    json.key("reason").value(code_of(job.reason)).end_object();
    pass_on();
  }
  json.end_list().key("jobs").begin_list();
  for (const CountedJob& job : metrics.jobs) {
    if (job.chunk == 0) continue;
    json.begin_object();
    put_common_fields(json, metrics, job, metrics.figures_of_job(job));
    json.key("section").value(metrics.section_names[job.section]).end_object();
    pass_on();
  }
  json.end_list();
}

}  // namespace

void write_metrics_json(const HistoryComparison& comparison, const std::function<void(std::string_view)>& write) {
  JsonWriter json;
  json.begin_object();
  if (comparison.is_single) {
    put_metrics(json, comparison.rows.front().metrics, write);
  } else {
    json.key("experiments").begin_list();
    for (const LabelledMetrics& row : comparison.rows) {
      put_metrics(json.begin_object().key("label").value(row.label), row.metrics, write);
      json.end_object();
    }
    json.end_list();
  }
  write(json.end_object().text() + "\n");
}

}  // namespace rackcast

#include "climate/forecast/forecast_json.hpp"

namespace rackcast {
namespace {

void put_spread(JsonWriter& json, const std::optional<Spread>& spread) {
  if (!spread) {
    json.null();
    return;
  }
  json.begin_object().key("p05").value(spread->p05).key("median").value(spread->median).key("p95").value(spread->p95);
  json.key("low").value(spread->low).key("high").value(spread->high).end_object();
}

void put_progress(JsonWriter& json, const Progress& progress) {
  json.begin_object().key("as_of").value(progress.as_of_s).key("jobs_done").value(progress.jobs_done);
  json.key("jobs_running").value(progress.jobs_running).key("jobs_left").value(progress.jobs_left);
  json.key("SY_done").value(progress.years_done).key("SY_left").value(progress.years_left);
  json.key("spent_core_hours").value(progress.spent_core_hours).key("finish");
  if (const std::optional<FinishTimes>& finish = progress.finish) {
    json.begin_object().key("low").value(finish->low_s).key("median").value(finish->median_s);
    json.key("high").value(finish->high_s).end_object();
  } else {
    json.null();
  }
  json.key("actual");
  if (const std::optional<ActualRest>& actual = progress.actual) {
    json.begin_object().key("calendar_days").value(actual->calendar_days);
    json.key("Total_core_hours").value(actual->sim_core_hours).end_object();
  } else {
    json.null();
  }
  json.end_object();
}

void put_variant_forecast(JsonWriter& json, const VariantForecast& variant) {
  json.begin_object().key("set").begin_object();
  for (const Override& given : variant.overrides) json.key(given.key).value(given.value);
  put_variant_outline(json.end_object(), variant);
  json.key("metrics").begin_object();
  for (std::size_t figure = 0; figure < forecast_figures.size(); ++figure) {
    put_spread(json.key(forecast_figures[figure].key), variant.figures[figure]);
  }
  json.end_object().end_object();
}

void put_history_reading(JsonWriter& json, const HistoryReading& reading) {
  json.begin_object().key("path").value(reading.source).key("sim_jobs").value(reading.sim_jobs);
  json.key("cores").value(reading.cores).key("cores_from").value(name_of(reading.cores_from)).key("chunk");
  if (reading.chunk) {
    json.begin_object().key("size").value(reading.chunk->size).key("unit").value(name_of(reading.chunk->unit));
    json.end_object();
  } else {
    json.null();
  }
  json.key("chunk_from").value(name_of(reading.chunk_from)).key("SYPD").value(reading.sypd).end_object();
}

}  // namespace

void put_variant_outline(JsonWriter& json, const VariantForecast& variant) {
  json.key("runs").value(variant.runs).key("completed").value(variant.completed);
  json.key("chunks").value(variant.chunks).key("cores").value(variant.cores);
  json.key("wallclock_s").value(variant.wallclock_s).key("fits").value(variant.fits);
  if (variant.progress) put_progress(json.key("progress"), *variant.progress);
}

std::string forecast_json(const Forecast& forecast) {
  JsonWriter json;
  json.begin_object().key("variants").begin_list();
  for (const VariantForecast& variant : forecast.variants) put_variant_forecast(json, variant);
  json.end_list().key("histories").begin_list();
  for (const HistoryReading& reading : forecast.histories) put_history_reading(json, reading);
  json.end_list().key("best").value(forecast.best).key("calendar_factor").value(forecast.calendar_factor);
  return json.end_object().text() + "\n";
}

}  // namespace rackcast

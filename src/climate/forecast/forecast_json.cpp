#include "climate/forecast/forecast.hpp"
#include "io/json/json_writer.hpp"

namespace rackcast {

std::string forecast_json(const Forecast& forecast) {
  JsonWriter json;
  json.begin_object().key("variants").begin_list();
  for (const VariantForecast& variant : forecast.variants) {
    json.begin_object().key("set").begin_object();
    for (const Override& given : variant.overrides) json.key(given.key).value(given.value);
    json.end_object().key("runs").value(variant.runs).key("completed").value(variant.completed);
    json.key("metrics").begin_object();
    for (std::size_t figure = 0; figure < forecast_figures.size(); ++figure) {
      json.key(forecast_figures[figure].key);
      if (const std::optional<Spread>& spread = variant.figures[figure]) {
        json.begin_object().key("p05").value(spread->p05).key("median").value(spread->median);
        json.key("p95").value(spread->p95).end_object();
      } else {
        json.null();
      }
    }
    json.end_object().end_object();
  }
  return json.end_list().end_object().text() + "\n";
}

}  // namespace rackcast

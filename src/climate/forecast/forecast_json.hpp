#pragma once

#include <string>

#include "climate/forecast/forecast.hpp"
#include "io/json/json_writer.hpp"

namespace rackcast {

[[nodiscard]] std::string forecast_json(const Forecast& forecast);

// Writes one object, which the report holds too.
void put_progress(JsonWriter& json, const Progress& progress);

}  // namespace rackcast

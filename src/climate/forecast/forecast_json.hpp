#pragma once

#include <string>

#include "climate/forecast/forecast.hpp"
#include "io/json/json_writer.hpp"

namespace rackcast {

[[nodiscard]] std::string forecast_json(const Forecast& forecast);

// Adds to an open object what the JSON and the report both say of a variant: its runs, its sizes and its progress.
void put_variant_outline(JsonWriter& json, const VariantForecast& variant);

}  // namespace rackcast

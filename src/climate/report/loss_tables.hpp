#pragma once

#include "climate/metrics/metrics.hpp"
#include "io/json/json_writer.hpp"

namespace rackcast {

// The data on where a history lost time and core-hours, as one object.
void put_loss_tables(JsonWriter& json, const Metrics& metrics);

}  // namespace rackcast

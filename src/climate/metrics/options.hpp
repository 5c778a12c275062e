#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "climate/workflow/calendar.hpp"

namespace rackcast {

// What a job asks of its platform, with one count for each component of a heterogeneous job. An empty list is not
// given, and a 0 is not set.
struct ResourceRequest {
  std::vector<std::int64_t> processors;
  std::vector<std::int64_t> nodes;
  std::vector<std::int64_t> tasks;
  std::vector<std::int64_t> processors_per_node;
};

// What is given here wins over every file.
struct MetricsOptions {
  std::optional<ChunkLength> chunk_length;
  ResourceRequest resources;
  std::optional<double> carbon_g_per_mwh;
  std::optional<double> pue;
  std::string sim_section = "SIM";  // In any case.
  std::string post_section = "POST";
  bool drops_outliers = false;
};

}  // namespace rackcast

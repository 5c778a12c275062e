#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "climate/metrics/options.hpp"
#include "climate/workflow/configuration.hpp"

namespace rackcast {

// The estimate of k, the cores that a job occupies.
struct Parallelization {
  std::optional<std::int64_t> cores;  // Empty if it depends on a node size that is not given.
  std::int64_t processors = 0;        // As asked for, over all components.
  std::string error;                  // Why `cores` is empty.
};

// For any section. What `given` lacks comes from the section, or else from its platform.
[[nodiscard]] Parallelization estimate_parallelization(const std::optional<Configuration>& configuration,
                                                       std::string_view section, const ResourceRequest& given);

struct PlatformInfo {
  std::string name;  // In upper case; empty if unknown.
  std::optional<double> carbon_g_per_mwh;
  std::optional<double> pue;
};

// The platform of the SIM section. Refuses a factor that cannot be right.
[[nodiscard]] PlatformInfo sim_platform(const std::optional<Configuration>& configuration,
                                        const MetricsOptions& options);

}  // namespace rackcast

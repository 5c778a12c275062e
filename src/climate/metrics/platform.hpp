#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "climate/metrics/options.hpp"
#include "climate/workflow/configuration.hpp"

namespace rackcast {

// The estimate of k, the cores of a job as Autosubmit counts them.
struct Parallelization {
  std::optional<std::int64_t> cores;  // Empty if it depends on a node size that is not given.
  std::int64_t processors = 0;        // As asked for, over all components.
  std::string error;                  // Why `cores` is empty.
};

// For any section. What `given` lacks comes from the section, or else from its platform.
[[nodiscard]] Parallelization estimate_parallelization(const std::optional<Configuration>& configuration,
                                                       std::string_view section, const ResourceRequest& given);

// The cores that a job keeps from other users: at least k, and PROCESSORS times THREADS, in whole nodes if that is over
// one node or the job is EXCLUSIVE. Empty if k is unknown, or if one of these keys cannot be read.
[[nodiscard]] std::optional<std::int64_t> occupied_cores_of(const Configuration& configuration,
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

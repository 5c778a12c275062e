#pragma once

#include <optional>

#include "config/build/built_hosts.hpp"
#include "config/build/trace_catalog.hpp"
#include "config/schema/schema.hpp"
#include "model/scenario.hpp"

// These functions turn settings that have passed every check into the structs of model/. Null settings stand for a part
// that the scenario does not have.
namespace rackcast {

// `spare_carbon` serves the power sources that have no trace.
[[nodiscard]] Topology build_topology(const Json& settings, const TraceCatalog& traces,
                                      const SharedSeries& spare_carbon, BuiltHosts& built_hosts);
[[nodiscard]] PowerBudget build_power_budget(const Fields& source, const TraceCatalog& traces);
[[nodiscard]] HostPower build_host_power(const Fields& host);
[[nodiscard]] Plant build_plant(const Fields& fields, const TraceCatalog& traces);
[[nodiscard]] std::int32_t gpu_count_of(const Fields& host);

[[nodiscard]] WorkloadRequest build_workload_request(const Json& settings, const TraceCatalog& traces);
[[nodiscard]] Scaling build_scaling(const Json& settings);
[[nodiscard]] SlurmPolicy build_slurm_policy(const Fields& fields);
// Reads the forecast trace of a `shift` at the first call, and throws InputError if that is not sound.
[[nodiscard]] AllocationPolicy build_policy(const Json& settings, const TraceCatalog& traces);
[[nodiscard]] ExportModel build_export_model(const Json& settings);
[[nodiscard]] FailureModel build_failure_model(const Json& settings, const TraceCatalog& traces);
[[nodiscard]] std::optional<CheckpointModel> build_checkpoint_model(const Json& settings);

}  // namespace rackcast

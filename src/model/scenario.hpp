#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <variant>

#include "model/export.hpp"
#include "model/failures.hpp"
#include "model/periods.hpp"
#include "model/policies.hpp"
#include "model/topology.hpp"
#include "model/workload.hpp"

namespace rackcast {

// All inputs of one run, read and checked. Copying one is cheap.
struct Scenario {
  std::shared_ptr<const Topology> topology;
  Workload workload;
  Scaling scaling = Scaling::no_delay;
  AllocationPolicy policy;
  FailureModel failures;
  std::optional<CheckpointModel> checkpoints;
  std::int64_t max_failures = 10;
  ExportModel exports;
  std::int64_t seed = 0;
  std::optional<Millis> delay_limit;  // The same in all scenarios of an experiment.
  std::optional<Period> period;       // Set if the run's figures are also wanted for each day, week or month.

  // Whether the results tell tasks apart by user, account, partition and QOS.
  [[nodiscard]] bool has_groups() const {
    return workload.tasks->has_group_columns || std::holds_alternative<SlurmPolicy>(policy);
  }
};

}  // namespace rackcast

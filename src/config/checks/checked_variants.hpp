#pragma once

#include <optional>
#include <string>
#include <vector>

#include "config/checks/topology_checks.hpp"
#include "model/scenario.hpp"

// What the check of each variant of a scenario's parts leaves for the checks that compare them.
namespace rackcast {

struct TaskFacts {
  const TaskSet* tasks = nullptr;
  Millis span{0};
  const Task* hungriest = nullptr;  // The task that asks for the most memory.
  bool can_defer = false;
  bool has_recorded_waits = false;
  double fastest_core_mhz = 0;  // The highest `cpu_capacity` for each core in a job log, and 0 in any other trace.
  double slowest_core_mhz = 0;  // Likewise the lowest.
  bool reserves_gpus = false;
  double highest_gpu_demand_mhz = 0;
};

// A sweep can have a million topologies, and most of them share these two with others.
struct TopologyVariant {
  const TopologyFacts* facts = nullptr;
  const std::vector<std::string>* partitions = nullptr;
};

struct WorkloadVariant {
  const TaskFacts* facts = nullptr;
  bool is_guessed_mib = false;
  Workload whole;  // Before any sample is drawn.
  Scaling scaling = Scaling::no_delay;
};

struct PolicyVariant {
  std::optional<Signal> shifts_by;
  bool is_conservative = false;
  bool is_batch = false;
  bool is_supplied = false;  // A user's own policy takes the place of `backfill`.
  bool starts_as_recorded = false;
  bool can_keep_budget = false;
  PowerRules power;
  bool is_slurm = false;
  bool lists_partitions = false;
};

struct ExportVariant {
  Millis interval{0};
  bool wants_hosts = false;
  bool chooses_totals = false;
};

// Empty for a variant that is refused or absent.
template <class Variant>
using Variants = std::vector<std::optional<Variant>>;

struct CheckedVariants {
  Variants<TopologyVariant> topologies;
  Variants<WorkloadVariant> workloads;
  Variants<PolicyVariant> policies;
  Variants<ExportVariant> exports;
};

}  // namespace rackcast

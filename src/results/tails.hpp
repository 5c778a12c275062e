#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "model/topology.hpp"
#include "results/summary.hpp"

// Runs of one workload end at different times, and idle power and embodied carbon accrue until then. So a run that
// waits for clean power would look worse than one that is done at once, merely for lasting longer. The *net* figures
// therefore charge all runs until the same *horizon*. A run's *tail* lasts from its end until then; in it every host
// idles or is off, plants generate, and batteries rest.
//
// For example, a host idles at 100 W and draws 200 W under a task of one hour, and four hours have 400, 400, 400 and
// 100 g/kWh. Run at once, the task's run emits 80 g; shifted to the last hour, 140 g. The first run has a tail of
// three hours, which emits 90 g. So the net figures are 170 g and 140 g.
//
// The horizon is known only when all runs have ended. A run's own summary, and so the journal, has its net figures
// until its own end, and the tails are added when the study's summary is written.
namespace rackcast {

// The sites of a topology while no task runs.
struct IdleFleet {
  Topology topology;                  // It has only sites, and they have no battery and no budget.
  std::vector<double> hosts_power_w;  // One for each site.
};

[[nodiscard]] IdleFleet idle_fleet_of(const Topology& topology);

// All that the tails of a study's runs depend on, besides the runs' own summaries.
struct StudyTails {
  std::optional<Millis> horizon;  // If it is unset, runs of one workload are charged until the last of them ends.
  std::vector<IdleFleet> fleets;
  std::vector<std::uint32_t> fleet_of_scenario;
  std::vector<std::uint32_t> workload_of_scenario;  // Equal for scenarios with the same workload settings.
};

// Adds the tails to the net figures of all runs of a study, which come in order of scenario and seed. Returns warnings.
[[nodiscard]] std::vector<std::string> add_tails(const StudyTails& tails, std::span<RunSummary* const> runs);

}  // namespace rackcast

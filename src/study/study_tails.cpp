#include "study/study_tails.hpp"

#include <algorithm>
#include <cstdint>
#include <string>
#include <unordered_map>
#include <utility>
#include <vector>

#include "config/schema/settings.hpp"
#include "config/sweep/scenario_space.hpp"
#include "store/stored_tails.hpp"

namespace rackcast {
namespace {

// Adds the different fleets to `fleets`, and returns the number of the fleet of each variant of the topology.
std::vector<std::uint32_t> add_idle_fleets(const Experiment& experiment, ThreadPool& pool,
                                           std::vector<IdleFleet>& fleets) {
  // A study can have a million topologies, so only a batch of them is in memory at once.
  constexpr std::size_t batch_size = 4096;
  const ScenarioSpace& space = experiment.space();
  const std::size_t variants = space.variant_count(ScenarioPart::topology);
  std::vector<std::uint32_t> numbers;
  std::unordered_map<std::string, std::uint32_t> number_of_text;
  TraceNumbers traces;
  while (numbers.size() < variants) {
    std::vector<IdleFleet> batch(std::min(batch_size, variants - numbers.size()));
    pool.for_each(batch.size(), [&](std::size_t index) {
      const std::size_t scenario = space.first_scenario_of(ScenarioPart::topology, numbers.size() + index);
      batch[index] = idle_fleet_of(*experiment.unsampled_scenario(scenario, 0).scenario.topology);
    });
    for (IdleFleet& fleet : batch) {
      const auto [known, is_new] = number_of_text.try_emplace(idle_fleet_text(fleet, traces), fleets.size());
      if (is_new) fleets.push_back(std::move(fleet));
      numbers.push_back(known->second);
    }
  }
  return numbers;
}

// Two variants can have the same settings, as when a named list gives several of its rows one workload.
std::vector<std::uint32_t> number_workloads(const Experiment& experiment) {
  constexpr ScenarioPart part = ScenarioPart::workload;
  const ScenarioSpace& space = experiment.space();
  std::vector<std::uint32_t> numbers;
  std::unordered_map<std::string, std::uint32_t> number_of_text;
  for (std::size_t variant = 0; variant < space.variant_count(part); ++variant) {
    const Json settings = space.settings_in(space.first_scenario_of(part, variant), part);
    const std::string text = settings_identity(settings, part_key(part), experiment.traces());
    numbers.push_back(number_of_text.try_emplace(text, number_of_text.size()).first->second);
  }
  return numbers;
}

}  // namespace

StudyTails tails_of(const Experiment& experiment, ThreadPool& pool) {
  const ScenarioSpace& space = experiment.space();
  StudyTails tails{.horizon = experiment.horizon()};
  const std::vector<std::uint32_t> fleets = add_idle_fleets(experiment, pool, tails.fleets);
  const std::vector<std::uint32_t> workloads = number_workloads(experiment);
  for (std::size_t scenario = 0; scenario < space.size(); ++scenario) {
    tails.fleet_of_scenario.push_back(fleets[space.variant_in(scenario, ScenarioPart::topology)]);
    tails.workload_of_scenario.push_back(workloads[space.variant_in(scenario, ScenarioPart::workload)]);
  }
  return tails;
}

}  // namespace rackcast

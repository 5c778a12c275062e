#include "study/plan.hpp"

#include <algorithm>
#include <bit>
#include <numeric>
#include <ranges>

#include "base/random.hpp"
#include "model/schedule_input.hpp"

namespace rackcast {
namespace {

// Stands for the ScheduleInput of a scenario's runs. It draws no sample, which would take time and memory.
struct ScheduleKey {
  ScheduleInput input;
  double sample_fraction = 1;
  double demand = 1;
  bool operator==(const ScheduleKey&) const = default;
};

struct PlannedScenario {
  std::size_t schedule_hash = 0;  // Holds addresses, so it must decide no order.
  std::uint64_t replay_hash = 0;
  std::size_t leader = 0;  // The first scenario with the same key.
  bool depends_on_seed = false;
  bool keeps_schedule = false;  // It is known to have the key of the scenario before it.
};

// Every scenario is planned with this one seed, so that their inputs can be compared.
constexpr std::int64_t planning_seed = 1;

ScheduleKey schedule_key_of(const UnsampledScenario& whole, ScheduleInputs& inputs) {
  return {inputs.of(whole.scenario), whole.sample_fraction, whole.demand};
}

std::uint64_t mixed_with(std::uint64_t hash, std::initializer_list<double> values) {
  for (const double value : values) hash = SplitMix64(hash ^ std::bit_cast<std::uint64_t>(value))();
  return hash;
}

// The order of these hashes decides which runs a shard gets. They therefore keep the values of version 0.2.0, which had
// a slot for the parameter of each curve; later curves share the last slot.
std::uint64_t mixed_with_model(std::uint64_t hash, const PowerModel& model) {
  using enum PowerCurve;
  return mixed_with(hash,
                    {static_cast<double>(index_of(model.curve)), model.idle_w, model.max_w,
                     model.curve == constant ? model.idle_w : 400, model.curve == mse ? model.parameter : 1,
                     model.curve == asymptotic ? model.parameter : 0, model.curve >= power_law ? model.parameter : 1});
}

std::uint64_t replay_hash_of(const Scenario& scenario) {
  std::uint64_t hash = mixed_with(0, {in_ms(scenario.workload.time_zero), in_ms(scenario.exports.interval)});
  for (const HostGroup& group : scenario.topology->groups) {
    const HostPower& power = group.power;
    hash = mixed_with(hash, {power.boot_w, power.off_w, power.embodied.grams_per_ms()});
    hash = mixed_with_model(mixed_with_model(hash, power.cpu), power.gpu);
  }
  return hash;
}

bool has_same_replay_hash(const Scenario& one, const Scenario& other) {
  return one.topology->groups.is_copy_of(other.topology->groups) &&
         one.workload.time_zero == other.workload.time_zero && one.exports.interval == other.exports.interval;
}

// A hash goes through all hosts, so a scenario takes over those of the one before it where it can.
void hash_scenarios(std::size_t first, std::size_t end, const Experiment& experiment,
                    std::span<PlannedScenario> planned, const std::stop_token& stop, const ScenarioListener& on_built) {
  ScheduleInputs inputs;
  Scenario previous;
  ScheduleKey previous_key;
  for (std::size_t scenario = first; scenario < end; ++scenario) {
    throw_if_stopped(stop);
    UnsampledScenario whole = experiment.unsampled_scenario(scenario, planning_seed);
    if (on_built) on_built(scenario, whole.scenario);
    ScheduleKey key = schedule_key_of(whole, inputs);
    const bool keeps_schedule = scenario > first && key == previous_key;
    const bool keeps_replay = scenario > first && has_same_replay_hash(whole.scenario, previous);
    planned[scenario] = {
        .schedule_hash = keeps_schedule ? planned[scenario - 1].schedule_hash
                                        : mixed_with(key.input.hash(), {key.sample_fraction, key.demand}),
        .replay_hash = keeps_replay ? planned[scenario - 1].replay_hash : replay_hash_of(whole.scenario),
        .leader = scenario,
        .depends_on_seed = key.input.depends_on_seed() || whole.tasks_depend_on_seed,
        .keeps_schedule = keeps_schedule};
    previous = std::move(whole.scenario);
    previous_key = std::move(key);
  }
}

// Scenarios with one hash nearly always have one key, so few keys are in memory at once.
void find_leaders(std::span<const std::size_t> alike, const Experiment& experiment, std::span<PlannedScenario> planned,
                  const std::stop_token& stop) {
  std::vector<std::pair<ScheduleKey, std::size_t>> leaders;
  ScheduleInputs inputs;
  for (const std::size_t scenario : alike) {
    throw_if_stopped(stop);
    if (planned[scenario].keeps_schedule) {
      planned[scenario].leader = planned[scenario - 1].leader;
      continue;
    }
    ScheduleKey key = schedule_key_of(experiment.unsampled_scenario(scenario, planning_seed), inputs);
    const auto leader = std::ranges::find_if(leaders, [&](const auto& known) { return known.first == key; });
    if (leader == leaders.end()) {
      leaders.emplace_back(std::move(key), scenario);
    } else {
      planned[scenario].leader = leader->second;
    }
  }
}

// Fills `numbers` from 0, sorts them by `key`, and returns the stretches in which the key is the same.
template <class Key>
std::vector<std::span<std::size_t>> stretches_by(std::vector<std::size_t>& numbers, const Key& key) {
  std::ranges::iota(numbers, std::size_t{0});
  std::ranges::stable_sort(numbers, {}, key);
  const auto has_same_key = [&](std::size_t one, std::size_t next) { return key(one) == key(next); };
  return numbers | std::views::chunk_by(has_same_key) | std::ranges::to<std::vector<std::span<std::size_t>>>();
}

std::vector<PlannedScenario> plan_scenarios(const Experiment& experiment, ThreadPool& pool, const std::stop_token& stop,
                                            const ScenarioListener& on_built) {
  std::vector<PlannedScenario> planned(experiment.scenario_count());
  pool.for_each_stretch(planned.size(), [&](std::size_t first, std::size_t end) {
    hash_scenarios(first, end, experiment, planned, stop, on_built);
  });
  std::vector<std::size_t> scenarios(planned.size());
  const auto alike = stretches_by(scenarios, [&](std::size_t scenario) { return planned[scenario].schedule_hash; });
  pool.for_each(alike.size(), [&](std::size_t index) {
    if (alike[index].size() > 1) find_leaders(alike[index], experiment, planned, stop);
  });
  return planned;
}

}  // namespace

RunGrid run_grid_of(const Experiment& experiment) {
  return {experiment.scenario_count(), static_cast<std::size_t>(experiment.runs()), experiment.initial_seed()};
}

std::vector<PlannedRun> plan_runs(const Experiment& experiment, ThreadPool& pool, const std::stop_token& stop,
                                  const ScenarioListener& on_built) {
  const RunGrid grid = run_grid_of(experiment);
  const std::vector<PlannedScenario> planned = plan_scenarios(experiment, pool, stop, on_built);
  std::vector<std::size_t> scenarios(planned.size());
  std::vector<PlannedRun> plan;
  plan.reserve(grid.size());
  std::uint32_t schedule = 0;
  for (const auto family : stretches_by(scenarios, [&](std::size_t scenario) { return planned[scenario].leader; })) {
    std::ranges::stable_sort(family, {}, [&](std::size_t scenario) { return planned[scenario].replay_hash; });
    const std::size_t seeds_together = planned[family[0]].depends_on_seed ? 1 : grid.seeds;
    for (std::size_t first = 0; first < grid.seeds; first += seeds_together, ++schedule) {
      for (const std::size_t scenario : family) {
        for (std::size_t seed = first; seed < first + seeds_together; ++seed) {
          plan.push_back({static_cast<std::uint32_t>((scenario * grid.seeds) + seed), schedule});
        }
      }
    }
  }
  return plan;
}

}  // namespace rackcast

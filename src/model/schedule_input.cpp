#include "model/schedule_input.hpp"

#include <algorithm>
#include <boost/pfr/core.hpp>
#include <functional>
#include <ranges>

#include "base/random.hpp"
#include "base/units.hpp"

namespace rackcast {
namespace {

bool outages_draw_from_seed(const Scenario& scenario) {
  if (const auto* traced = std::get_if<TracedFailures>(&scenario.failures)) {
    const std::size_t hosts = scenario.topology->host_count();
    if (outages_round_to_no_host(scenario.failures, hosts)) return true;
    return std::ranges::any_of(*traced->rows, [&](const Outage& outage) {
      const auto hit = static_cast<std::size_t>(round_half_up(static_cast<double>(hosts) * outage.intensity));
      return hit > 0 && hit < hosts;
    });
  }
  return std::holds_alternative<SampledFailures>(scenario.failures);
}

std::vector<SharedSeries> signals_of(const Topology& topology, Signal signal) {
  std::vector<SharedSeries> signals;
  signals.reserve(topology.sites.size());
  for (const Site& site : topology.sites) signals.push_back(site.trace(signal));
  return signals;
}

ScheduleInput::Budgets budgets_of(const Topology& topology, Millis time_zero) {
  ScheduleInput::Budgets budgets{.time_zero = time_zero};
  for (const Site& site : topology.sites) budgets.sites.push_back({site.budget, site.pue});
  for (const HostGroup& group : topology.groups) budgets.groups.push_back({group.power.cpu, group.power.gpu});
  return budgets;
}

// Mixes every field of `value` into `hash`, however deeply it is nested, so that a new setting needs no line here.
template <class Value>
void mix_fields(std::size_t& hash, const Value& value) {
  const auto mix = [&](const auto& part) { mix_fields(hash, part); };
  if constexpr (requires { std::hash<Value>{}(value); }) {
    hash = SplitMix64(hash ^ std::hash<Value>{}(value))();
  } else if constexpr (std::is_same_v<Value, Millis>) {
    mix(value.count());
  } else if constexpr (requires { value.has_value(); }) {
    if (value.has_value()) mix(*value);
  } else if constexpr (requires { value.valueless_by_exception(); }) {
    std::visit(mix, value);
  } else if constexpr (std::ranges::range<Value>) {
    std::ranges::for_each(value, mix);
  } else {
    boost::pfr::for_each_field(value, mix);
  }
}

}  // namespace

bool ScheduleInput::has_speedup() const {
  return std::ranges::any_of(groups, [](const Group& group) { return group.hardware.speedup.has_value(); });
}

Millis ScheduleInput::replay_end() const {
  const auto* slurm = std::get_if<SlurmPolicy>(&policy);
  return slurm != nullptr && slurm->replay_until ? *slurm->replay_until - (*policy_references).own_time_zero
                                                 : Millis{0};
}

std::size_t ScheduleInput::hash() const {
  std::size_t mixed = 0;
  mix_fields(mixed, *this);
  return mixed;
}

ScheduleInput ScheduleInputs::of(const Scenario& scenario) {
  if (!source_.is_copy_of(scenario.topology->groups)) {
    source_ = scenario.topology->groups;
    groups_ = {};
    for (const HostGroup& group : source_) groups_.push_back({group.hosts, group.cluster, group.hardware});
  }
  ScheduleInput input{.tasks = scenario.workload.tasks,
                      .scaling = scenario.scaling,
                      .groups = groups_,
                      .clusters = scenario.topology->clusters,
                      .policy = scenario.policy,
                      .failures = scenario.failures,
                      .checkpoints = scenario.checkpoints};
  if (!std::holds_alternative<std::monostate>(scenario.failures)) input.max_failures = scenario.max_failures;
  if (outages_draw_from_seed(scenario)) input.outage_seed = scenario.seed;
  const PolicyReads reads = std::visit([](const auto& policy) { return policy.reads(); }, scenario.policy);
  if (reads.seed) input.policy_seed.set(scenario.seed);
  if (reads.trace) input.policy_traces.set({signals_of(*scenario.topology, *reads.trace), scenario.workload.time_zero});
  if (reads.budgets && scenario.topology->has_budget()) {
    input.policy_budgets.set(budgets_of(*scenario.topology, scenario.workload.time_zero));
  }
  if (reads.references) input.policy_references.set({scenario.topology->entries, scenario.workload.own_time_zero()});
  return input;
}

}  // namespace rackcast

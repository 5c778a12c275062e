#include "model/schedule_input.hpp"

#include <algorithm>

#include "base/random.hpp"
#include "base/units.hpp"

namespace rackcast {
namespace {

bool draws_from_seed(const Scenario& scenario) {
  const auto* filtering = std::get_if<FilterPolicy>(&scenario.policy);
  if (filtering != nullptr && filtering->subset_size > 1) return true;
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

// A site without a trace follows the first that has one.
std::vector<SharedSeries> signals_of(const Topology& topology, Signal signal) {
  std::vector<SharedSeries> signals;
  SharedSeries first;
  for (const Site& site : topology.sites) {
    signals.push_back(signal == Signal::carbon ? site.carbon : site.price);
    if (!first) first = signals.back();
  }
  std::ranges::replace(signals, nullptr, first);
  return signals;
}

class Hasher {
 public:
  template <class... Values>
  void add(const Values&... values) {
    ((state_ = SplitMix64(state_ ^ std::hash<Values>{}(values))()), ...);
  }
  [[nodiscard]] std::size_t value() const { return state_; }

 private:
  std::uint64_t state_ = 0;
};

void hash_policy(Hasher& hasher, const FilterPolicy& policy) {
  for (const Filter& filter : policy.filters) hasher.add(filter.kind, filter.allocation_ratio, filter.limit);
  for (const Weigher& weigher : policy.weighers) hasher.add(weigher.kind, weigher.multiplier);
  hasher.add(policy.subset_size);
  if (const auto& shift = policy.time_shift) {
    hasher.add(shift->forecast_rows, shift->short_threshold, shift->long_threshold, shift->window_rows);
    if (shift->stopper) hasher.add(shift->stopper->forecast_threshold, shift->stopper->forecast_rows);
  }
}

}  // namespace

std::size_t ScheduleInput::hash() const {
  Hasher hasher;
  hasher.add(tasks, scaling, policy.index(), failures.index(), max_failures, seed, time_zero.count());
  for (const Group& group : groups) {
    const Hardware& hardware = group.hardware;
    hasher.add(group.hosts.count, hardware.cpu.cores(), hardware.cpu.core_speed_mhz, hardware.memory_mib,
               hardware.gpu.cores());
    if (hardware.sleep) hasher.add(hardware.sleep->idle.count(), hardware.sleep->boot.count());
  }
  for (const SharedSeries& signal : signals) hasher.add(signal);
  if (const auto* filtering = std::get_if<FilterPolicy>(&policy)) hash_policy(hasher, *filtering);
  if (const auto* traced = std::get_if<TracedFailures>(&failures)) hasher.add(traced->rows, traced->start_point);
  if (const auto* sampled = std::get_if<SampledFailures>(&failures)) {
    for (const Sampler& sampler : {sampled->wait_hours, sampled->length_hours, sampled->intensity}) {
      hasher.add(sampler.first, sampler.second);
    }
  }
  if (checkpoints) hasher.add(checkpoints->interval.count(), checkpoints->duration.count());
  return hasher.value();
}

ScheduleInput schedule_input_of(const Scenario& scenario) {
  ScheduleInput input{.tasks = scenario.workload.tasks,
                      .scaling = scenario.scaling,
                      .clusters = scenario.topology->clusters,
                      .policy = scenario.policy,
                      .failures = scenario.failures,
                      .checkpoints = scenario.checkpoints};
  if (!std::holds_alternative<std::monostate>(scenario.failures)) input.max_failures = scenario.max_failures;
  if (draws_from_seed(scenario)) input.seed = scenario.seed;
  for (const HostGroup& group : scenario.topology->groups) {
    input.groups.push_back({group.hosts, group.cluster, group.hardware});
  }
  if (const TimeShift* shift = time_shift_of(scenario.policy)) {
    input.signals = signals_of(*scenario.topology, shift->signal);
    input.time_zero = scenario.workload.time_zero;
  }
  return input;
}

}  // namespace rackcast

#include <algorithm>
#include <cmath>
#include <functional>

#include "plain/passes.hpp"
#include "plain/signals.hpp"

namespace rackcast::testing::plain {
namespace {

bool within(std::int64_t wanted, double ratio, std::int64_t present) {
  return static_cast<double>(wanted) <= ratio * static_cast<double>(present);
}

bool passes(const Filter& filter, const Task& task, const Hardware& host, const Reserved& reserved) {
  switch (filter.kind) {
    case FilterKind::vcpu:
      return within(reserved.cores + task.cpu_count, filter.allocation_ratio, host.cpu.cores());
    case FilterKind::ram:
      return within(reserved.memory_mib + task.memory_mib, filter.allocation_ratio, host.memory_mib);
    case FilterKind::instance_count:
      return reserved.tasks < filter.limit;
    case FilterKind::vcpu_capacity:
      return task.cpu_capacity_mhz <= host.cpu.core_speed_mhz * task.cpu_count;
    case FilterKind::vgpu:
      return task.gpu_count <= host.gpu.cores() &&
             within(reserved.gpus + task.gpu_count, filter.allocation_ratio, host.gpu.cores());
  }
  return false;
}

bool admits(const World& world, const FilterPolicy& policy, std::size_t task, std::size_t host,
            const Reserved& reserved) {
  return world.may_use(task, host) && std::ranges::all_of(policy.filters, [&](const Filter& filter) {
           return passes(filter, world.specs[task], world.hosts[host].hardware(), reserved);
         });
}

double weight(WeigherKind kind, const Hardware& host, const Reserved& reserved) {
  const auto free_memory_mib = static_cast<double>(host.memory_mib - reserved.memory_mib);
  switch (kind) {
    case WeigherKind::ram:
      return free_memory_mib;
    case WeigherKind::core_ram:
      return free_memory_mib / static_cast<double>(host.cpu.cores());
    case WeigherKind::instance_count:
      return static_cast<double>(reserved.tasks);
    case WeigherKind::vcpu:
      return static_cast<double>(host.cpu.cores() - reserved.cores);
    case WeigherKind::vcpu_capacity:
      return host.cpu.core_speed_mhz;
    case WeigherKind::vgpu:
      return -static_cast<double>(reserved.gpus);
  }
  return 0;
}

Indices ranked_by_score(const World& world, const FilterPolicy& policy, Indices eligible) {
  if (eligible.empty()) return eligible;
  std::vector<double> scores(world.hosts.size());
  for (const Weigher& weigher : policy.weighers) {
    std::vector<double> weights;
    weights.reserve(eligible.size());
    for (const std::size_t host : eligible) {
      weights.push_back(weight(weigher.kind, world.hosts[host].hardware(), world.reserved_on(host)));
    }
    const auto [least, greatest] = std::ranges::minmax(weights);
    for (std::size_t index = 0; index < eligible.size(); ++index) {
      double& score = scores[eligible[index]];
      if (policy.weighers.size() == 1) {
        score = weigher.multiplier == 0 ? 0 : weights[index] * std::copysign(1.0, weigher.multiplier);
      } else if (least < greatest) {
        score += weigher.multiplier * (weights[index] - least) / (greatest - least);
      }
    }
  }
  if (policy.weighers.size() > 1) {
    for (double& score : scores) score = std::floor(score * 1e9 + 0.5);
  }
  std::ranges::stable_sort(eligible, std::greater{}, [&](std::size_t host) { return scores[host]; });
  return eligible;
}

Millis planned_duration(const World& world, std::size_t task) {
  return divided(in_ms(world.specs[task].duration), world.planned_speedup(task));
}

// For each site, whether time-shifting lets the task use it now.
std::vector<bool> open_sites(const World& world, const FilterPolicy& policy, std::size_t task) {
  std::vector<bool> open(world.topology.sites.size(), true);
  if (!policy.time_shift || world.now >= latest_start(world, task)) return open;
  for (std::size_t site = 0; site < open.size(); ++site) {
    const Series* trace = steering_trace(world.topology, site, policy.time_shift->signal);
    open[site] = trace != nullptr && Reading(*trace, world.scenario.workload.time_zero, world.now)
                                         .is_low(*policy.time_shift, planned_duration(world, task) < 2 * one_hour);
  }
  return open;
}

Indices choose_hosts(const World& world, const FilterPolicy& policy, std::size_t task, const std::vector<bool>& open,
                     SplitMix64& draw) {
  Indices eligible;
  for (std::size_t host = 0; host < world.hosts.size(); ++host) {
    const HostState& state = world.hosts[host];
    if (state.mode != Mode::down && open[world.topology.clusters[state.group->cluster].site] &&
        admits(world, policy, task, host, world.reserved_on(host))) {
      eligible.push_back(host);
    }
  }
  Indices ranked = ranked_by_score(world, policy, eligible);
  Indices chosen = world.take_hosts(task, ranked);
  if (chosen.size() != 1 || policy.subset_size == 1) return chosen;
  const Mode best_mode = world.hosts[chosen.front()].mode;
  std::erase_if(ranked, [&](std::size_t host) { return world.hosts[host].mode != best_mode; });
  return {ranked[draw() % std::min(static_cast<std::size_t>(policy.subset_size), ranked.size())]};
}

}  // namespace

Indices hosts_that_could_hold(const World& world, const FilterPolicy& policy, std::size_t task) {
  Indices eligible;
  for (std::size_t host = 0; host < world.hosts.size(); ++host) {
    if (admits(world, policy, task, host, {})) eligible.push_back(host);
  }
  return eligible;
}

Millis latest_start(const World& world, std::size_t task) {
  const Task& spec = world.specs[task];
  if (!spec.deferrable || spec.deadline == never || time_shift_of(world.scenario.policy) == nullptr) return Millis{0};
  return round_down(spec.deadline - planned_duration(world, task), one_second);
}

void run_filter_pass(World& world, const FilterPolicy& policy, SplitMix64& draw) {
  std::size_t at = 0;
  while (at < world.queue.size()) {
    const std::size_t task = world.queue[at];
    const std::vector<bool> open = open_sites(world, policy, task);
    if (const Indices chosen = choose_hosts(world, policy, task, open, draw); !chosen.empty()) {
      world.place(task, chosen);
      at = 0;
    } else if (std::ranges::contains(open, false)) {
      ++at;
    } else if (world.take_hosts(task, hosts_that_could_hold(world, policy, task)).empty()) {
      ++world.unplaceable;
      world.terminate(task);
    } else if (policy.skips && world.tasks[task].skips < 7) {
      ++world.tasks[task].skips;
      ++at;
    } else {
      return;
    }
  }
}

}  // namespace rackcast::testing::plain

#include "plain/rates.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace rackcast::testing::plain {
namespace {

double total_of(const std::vector<double>& amounts) { return std::accumulate(amounts.begin(), amounts.end(), 0.0); }

bool takes_turns(const DevicePool& pool) {
  return pool.distribution == Distribution::first_fit || pool.distribution == Distribution::best_effort;
}

// Each gets its request up to one level, at which the supply is used up.
std::vector<double> divide_level(std::vector<double> requests, double supply) {
  std::vector<double> rising = requests;
  std::ranges::sort(rising);
  for (std::size_t served = 0; served < rising.size(); ++served) {
    const double level = supply / static_cast<double>(rising.size() - served);
    if (rising[served] > level) {
      for (double& request : requests) request = std::min(request, level);
      break;
    }
    supply -= rising[served];
  }
  return requests;
}

std::vector<double> divide_in_turn(std::vector<double> requests, double supply, std::size_t first) {
  for (std::size_t served = 0; served < requests.size(); ++served) {
    double& request = requests[(first + served) % requests.size()];
    request = std::min(request, supply);
    supply -= request;
  }
  return requests;
}

double load_on(const DevicePool& pool, int device, double total_mhz) {
  if (!takes_turns(pool) || total_mhz > pool.capacity_mhz()) return total_mhz / pool.devices;
  return std::clamp(total_mhz - device * pool.device_mhz(), 0.0, pool.device_mhz());
}

struct Shares {
  std::vector<double> supplies_mhz;
  std::vector<DeviceRates> devices;
};

Shares share(const DevicePool& pool, const PowerModel& model, const std::vector<double>& demands,
             std::vector<double> requests, Millis now) {
  const double capacity = pool.capacity_mhz();
  const auto sharers = static_cast<double>(demands.size());
  for (double& request : requests) {
    if (pool.distribution == Distribution::equal_share) request = std::min(request, capacity / sharers);
    if (pool.distribution == Distribution::fixed_share) request = std::min(request, pool.share_ratio * capacity);
  }
  double efficiency = 1;
  if (pool.overhead == Overhead::constant) efficiency = 1 - pool.overhead_share;
  if (pool.overhead == Overhead::share_based) efficiency = 1 / std::max(sharers, 1.0);
  const double busy = std::min(total_of(requests), capacity);
  const double supply = efficiency * busy;

  Shares shares{.supplies_mhz = requests};
  if (total_of(requests) > supply) {
    const auto first =
        pool.distribution == Distribution::best_effort ? static_cast<std::size_t>(now / pool.time_slice) : 0;
    shares.supplies_mhz = takes_turns(pool) ? divide_in_turn(requests, supply, first) : divide_level(requests, supply);
  }
  for (int device = 0; device < pool.devices; ++device) {
    const double device_busy = load_on(pool, device, busy);
    shares.devices.push_back({.demand_mhz = load_on(pool, device, total_of(demands)),
                              .usage_mhz = efficiency * device_busy,
                              .power_w = power_at(model, device_busy / pool.device_mhz())});
  }
  return shares;
}

Demand demand_in_trace(const World& world, std::size_t task) {
  const Profile& profile = world.specs[task].profile;
  const TaskState& state = world.tasks[task];
  if (!state.checkpoint_left_ms) {
    return {state.steps[state.position.fragment].cpu_mhz, state.steps[state.position.fragment].gpu_mhz};
  }
  Demand peak;
  for (std::size_t fragment = 0; fragment < profile.fragments().size(); ++fragment) {
    peak.cpu_mhz = std::max(peak.cpu_mhz, profile.demand(fragment).cpu_mhz);
    peak.gpu_mhz = std::max(peak.gpu_mhz, profile.demand(fragment).gpu_mhz);
  }
  return peak;
}

Demand demand_of(const World& world, std::size_t task, const HostState& host) {
  return on_host(demand_in_trace(world, task), world.specs[task], host);
}

// Shares a host's CPU or its GPUs, and adds the outcome to the rates of its tasks.
std::vector<DeviceRates> run_pool(const World& world, const HostState& host, bool is_gpu,
                                  std::vector<TaskRates>& tasks) {
  const DevicePool& pool = is_gpu ? host.hardware().gpu : host.hardware().cpu;
  if (pool.devices == 0) return {};
  const auto use_of = [&](std::size_t task) -> Use& { return is_gpu ? tasks[task].gpu : tasks[task].cpu; };

  Indices sharers;
  std::vector<double> demands, requests;
  for (const std::size_t task : host.tasks) {
    if (world.tasks[task].stage != Stage::running) continue;
    tasks[task].is_running = true;
    use_of(task).limit_mhz += pool.capacity_mhz();
    use_of(task).pools += 1;
    if (is_gpu && !world.specs[task].profile.uses_gpu()) continue;
    sharers.push_back(task);
    demands.push_back(is_gpu ? demand_of(world, task, host).gpu_mhz : demand_of(world, task, host).cpu_mhz);
    requests.push_back(demands.back());
    if (pool.has_power_cap) requests.back() = std::min(demands.back(), world.own_gpus(task, host) * pool.device_mhz());
  }

  Shares shares = share(pool, is_gpu ? host.group->power.gpu : host.group->power.cpu, demands, requests, world.now);
  for (std::size_t sharer = 0; sharer < sharers.size(); ++sharer) {
    const double supply = shares.supplies_mhz[sharer];
    Use& use = use_of(sharers[sharer]);
    use.demand_mhz += demands[sharer];
    use.usage_mhz += supply;
    use.active += supply / pool.capacity_mhz();
    use.steal += (demands[sharer] - supply) / pool.capacity_mhz();
    if (world.scenario.scaling == Scaling::perfect && demands[sharer] > 0) {
      tasks[sharers[sharer]].speed = std::min(tasks[sharers[sharer]].speed, supply / demands[sharer]);
    }
  }
  return std::move(shares.devices);
}

}  // namespace

double power_at(const PowerModel& model, double load) {
  const double range_w = model.max_w - model.idle_w;
  switch (model.curve) {
    case PowerCurve::constant:
      return model.idle_w;
    case PowerCurve::linear:
      return model.idle_w + range_w * load;
    case PowerCurve::sqrt:
      return model.idle_w + range_w * std::sqrt(load);
    case PowerCurve::square:
      return model.idle_w + range_w * std::pow(load, 2);
    case PowerCurve::cubic:
      return model.idle_w + range_w * std::pow(load, 3);
    case PowerCurve::mse:
      return model.idle_w + range_w * (2 * load - std::pow(load, model.parameter));
    case PowerCurve::power_law:
      return model.idle_w + range_w * std::pow(load, model.parameter);
    case PowerCurve::asymptotic: {
      const double level = model.dvfs ? std::pow(load, 3) : load;
      const double decay = model.parameter > 0 ? std::exp(-level / model.parameter) : (level == 0 ? 1 : 0);
      return model.idle_w + range_w * (1 + level - decay) / 2;
    }
  }
  return 0;
}

Demand on_host(Demand demand, const Task& spec, const HostState& host) {
  const double reserved_mhz = spec.cpu_count * host.hardware().cpu.core_speed_mhz;
  if (host.hardware().speedup && reserved_mhz > 0 && spec.cpu_capacity_mhz > 0 &&
      reserved_mhz != spec.cpu_capacity_mhz) {
    const double load = demand.cpu_mhz / spec.cpu_capacity_mhz;
    demand.cpu_mhz = load * reserved_mhz;
  }
  return demand;
}

Rates rates_of(const World& world) {
  Rates rates{.tasks = std::vector<TaskRates>(world.tasks.size())};
  for (const HostState& host : world.hosts) {
    HostRates result{.mode = host.mode,
                     .cpu = run_pool(world, host, false, rates.tasks).front(),
                     .gpus = run_pool(world, host, true, rates.tasks),
                     .tasks = host.tasks};
    for (const std::size_t task : host.tasks) {
      if (world.tasks[task].stage != Stage::running) continue;
      const Demand demand = demand_of(world, task, host);
      rates.tasks[task].demand_mhz += demand.cpu_mhz + demand.gpu_mhz;
    }
    result.power_w = result.cpu.power_w;
    for (const DeviceRates& gpu : result.gpus) result.power_w += gpu.power_w;
    if (host.mode == Mode::off || host.mode == Mode::booting) {
      result.power_w = host.mode == Mode::off ? host.group->power.off_w : host.group->power.boot_w;
      for (DeviceRates& gpu : result.gpus) gpu.power_w = 0;
    }
    rates.hosts.push_back(std::move(result));
  }
  return rates;
}

}  // namespace rackcast::testing::plain

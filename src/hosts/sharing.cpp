#include "hosts/sharing.hpp"

#include <algorithm>
#include <functional>
#include <limits>

#include "base/vector_code.hpp"

namespace rackcast {
namespace {

constexpr double no_cap = std::numeric_limits<double>::infinity();

bool serves_in_order(const DevicePool& pool) {
  return pool.distribution == Distribution::first_fit || pool.distribution == Distribution::best_effort;
}

double efficiency_of(const DevicePool& pool, std::size_t tasks) {
  if (pool.overhead == Overhead::constant) return 1 - pool.overhead_share;
  return pool.overhead == Overhead::share_based && tasks > 1 ? 1 / static_cast<double>(tasks) : 1;
}

// The level at which the requests, each capped at that level, add up to the supply. Each round hands out what the
// requests below the level leave over. A few rounds suffice, and nothing is sorted.
[[gnu::always_inline]] inline double water_level(std::span<const double> requests_mhz, double supply_mhz) {
  std::size_t above = requests_mhz.size();
  double level = supply_mhz / static_cast<double>(above);
  while (true) {
    std::size_t still_above = 0;
    for (const double request : requests_mhz) still_above += request > level ? 1 : 0;
    if (still_above >= above || still_above == 0) return level;
    double met_mhz = 0;
    for (const double request : requests_mhz) met_mhz += request > level ? 0 : request;
    above = still_above;
    level = (supply_mhz - met_mhz) / static_cast<double>(above);
  }
}

RACKCAST_ALSO_FOR_AVX2 void cap_each(std::span<const double> amounts_mhz, double most_mhz,
                                     std::span<double> capped_mhz) {
  for (std::size_t task = 0; task < amounts_mhz.size(); ++task) {
    const double amount_mhz = amounts_mhz[task];
    capped_mhz[task] = most_mhz < amount_mhz ? most_mhz : amount_mhz;
  }
}

RACKCAST_ALSO_FOR_AVX2 void share_fairly(std::span<const double> requests_mhz, double supply_mhz,
                                         std::span<double> supplies_mhz) {
  cap_each(requests_mhz, water_level(requests_mhz, supply_mhz), supplies_mhz);
}

}  // namespace

double request_cap_mhz(const DevicePool& pool, std::size_t tasks) {
  if (pool.distribution == Distribution::fixed_share) return pool.share_ratio * pool.capacity_mhz();
  if (pool.distribution == Distribution::equal_share && tasks > 0) {
    return pool.capacity_mhz() / static_cast<double>(tasks);
  }
  return no_cap;
}

PoolLoad load_of(const DevicePool& pool, std::span<const double> demands_mhz) {
  const double cap_mhz = request_cap_mhz(pool, demands_mhz.size());
  PoolLoad load{.efficiency = efficiency_of(pool, demands_mhz.size())};
  double requested_mhz = 0;
  if (cap_mhz == no_cap) {
    for (const double demand : demands_mhz) requested_mhz += demand;
    load.demand_mhz = requested_mhz;
  } else {
    for (const double demand : demands_mhz) {
      load.demand_mhz += demand;
      requested_mhz += std::min(demand, cap_mhz);
    }
  }
  load.busy_mhz = std::min(pool.capacity_mhz(), requested_mhz);
  load.is_short = requested_mhz > load.efficiency * load.busy_mhz;
  return load;
}

PoolLoad load_of(const DevicePool& pool, std::span<const double> demands_mhz, std::span<const double> requests_mhz) {
  PoolLoad load = load_of(pool, requests_mhz);
  if (requests_mhz.data() != demands_mhz.data())
    load.demand_mhz = std::ranges::fold_left(demands_mhz, 0.0, std::plus{});
  return load;
}

void divide(const DevicePool& pool, std::span<const double> demands_mhz, const PoolLoad& load, Millis now,
            std::span<double> supplies_mhz) {
  const std::size_t tasks = demands_mhz.size();
  const double cap_mhz = request_cap_mhz(pool, tasks);
  double supply_mhz = load.efficiency * load.busy_mhz;
  if (load.is_short && !serves_in_order(pool)) {
    if (cap_mhz != no_cap) cap_each(demands_mhz, cap_mhz, supplies_mhz);
    share_fairly(cap_mhz != no_cap ? supplies_mhz : demands_mhz, supply_mhz, supplies_mhz);
    return;
  }
  cap_each(demands_mhz, cap_mhz, supplies_mhz);
  if (!load.is_short) return;

  std::size_t task = 0;
  if (pool.distribution == Distribution::best_effort) task = static_cast<std::size_t>(now / pool.time_slice) % tasks;
  for (std::size_t served = 0; served < tasks; ++served) {
    supplies_mhz[task] = std::min(supplies_mhz[task], supply_mhz);
    supply_mhz -= supplies_mhz[task];
    task = task + 1 == tasks ? 0 : task + 1;
  }
}

double part_on_device(const DevicePool& pool, double total_mhz, std::size_t device) {
  if (!serves_in_order(pool) || total_mhz > pool.capacity_mhz()) return total_mhz / pool.devices;
  return std::clamp(total_mhz - (static_cast<double>(device) * pool.device_mhz()), 0.0, pool.device_mhz());
}

}  // namespace rackcast

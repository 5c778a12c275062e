#pragma once

#include <cstddef>
#include <span>

#include "base/time.hpp"
#include "model/topology.hpp"

namespace rackcast {

// A pool of devices under the demands of its tasks.
struct PoolLoad {
  double demand_mhz = 0;
  double busy_mhz = 0;
  double efficiency = 1;
  bool is_short = false;  // The tasks request more than it supplies.
};

// The most that one task may request when `tasks` of them share the pool.
[[nodiscard]] double request_cap_mhz(const DevicePool& pool, std::size_t tasks);

// The demands are in start order. They are added up afresh, so that no rounding of earlier demands remains.
[[nodiscard]] PoolLoad load_of(const DevicePool& pool, std::span<const double> demands_mhz);

// The same where a bound keeps some tasks from requesting all that they demand. `divide` then takes the requests.
[[nodiscard]] PoolLoad load_of(const DevicePool& pool, std::span<const double> demands_mhz,
                               std::span<const double> requests_mhz);

// Fills in what each task is supplied from `now` on.
void divide(const DevicePool& pool, std::span<const double> demands_mhz, const PoolLoad& load, Millis now,
            std::span<double> supplies_mhz);

// When the next time slice of BEST_EFFORT changes the supplies though the demands stay, or `never`.
[[nodiscard]] inline Millis next_slice(const DevicePool& pool, const PoolLoad& load, std::size_t tasks, Millis now) {
  if (pool.distribution != Distribution::best_effort || !load.is_short || tasks < 2) return never;
  return later_by(round_down(now, pool.time_slice), pool.time_slice);
}

// The part of a pool's total that falls on one device.
[[nodiscard]] double part_on_device(const DevicePool& pool, double total_mhz, std::size_t device);

}  // namespace rackcast

#pragma once

#include <cstddef>
#include <span>

#include "base/time.hpp"
#include "model/topology.hpp"

namespace rackcast {

// A pool of devices under the demands of its users.
struct PoolLoad {
  double demand_mhz = 0;
  double busy_mhz = 0;
  double efficiency = 1;
  bool is_short = false;  // The users request more than it supplies.
};

// The most that one of `users` users may request.
[[nodiscard]] double request_cap_mhz(const DevicePool& pool, std::size_t users);

// Demands are in start order. They are added up afresh, so that no residue of earlier ones remains.
[[nodiscard]] PoolLoad load_of(const DevicePool& pool, std::span<const double> demands_mhz);

// What each user gets from `now` on.
void divide(const DevicePool& pool, std::span<const double> demands_mhz, const PoolLoad& load, Millis now,
            std::span<double> supplies_mhz);

// When the supplies next change though the demands do not, or `never`.
[[nodiscard]] inline Millis next_turn(const DevicePool& pool, const PoolLoad& load, std::size_t users, Millis now) {
  if (pool.distribution != Distribution::best_effort || !load.is_short || users < 2) return never;
  return later_by(round_down(now, pool.turn), pool.turn);
}

// The part of a pool's total that falls on one device.
[[nodiscard]] double part_on_device(const DevicePool& pool, double total_mhz, std::size_t device);

}  // namespace rackcast

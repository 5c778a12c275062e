#pragma once

#include <algorithm>
#include <cmath>

#include "base/time.hpp"
#include "model/topology.hpp"
#include "model/workload.hpp"

namespace rackcast {

// How long `trace_ms` of a trace take at a speedup, rounded up to a millisecond. The margin keeps the error of the
// division from adding a millisecond, as it would for 1,100 ms at a speedup of 1.1.
[[nodiscard]] inline Millis at_speedup(double trace_ms, double speedup) {
  return millis_or_never(std::ceil(std::max((trace_ms / speedup * (1 - 1e-15)) - 1e-6, 0.0)));
}

[[nodiscard]] inline Millis at_speedup(Millis length, double speedup) {
  return speedup == 1 || length >= never ? length : at_speedup(in_ms(length), speedup);
}

// On a host with a `speedup`, a task keeps its load for each core. A task that used 1,000 MHz of a core of 2,000 MHz
// so demands 1,500 MHz of a core of 3,000 MHz.
class CpuScale {
 public:
  CpuScale(const Task& task, const Hardware& host)
      : traced_mhz_(task.cpu_capacity_mhz),
        host_mhz_(host.speedup && task.cpu_count > 0 && traced_mhz_ > 0 ? task.cpu_count * host.cpu.core_speed_mhz
                                                                        : traced_mhz_) {}

  [[nodiscard]] bool changes_demand() const { return host_mhz_ != traced_mhz_; }
  // Dividing first makes a full load exactly the capacity of the host's cores, and never a little more.
  [[nodiscard]] double operator()(double demand_mhz) const {
    return changes_demand() ? demand_mhz / traced_mhz_ * host_mhz_ : demand_mhz;
  }

 private:
  double traced_mhz_;
  double host_mhz_;
};

}  // namespace rackcast

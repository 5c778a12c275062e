#pragma once

#include <vector>

#include "plain/world.hpp"

namespace rackcast::testing::plain {

struct DeviceRates {
  double demand_mhz = 0, usage_mhz = 0, power_w = 0;
};

struct HostRates {
  Mode mode = Mode::on;
  DeviceRates cpu;
  std::vector<DeviceRates> gpus;
  double power_w = 0;
  Indices tasks;
};

// A task's use of CPUs or of GPUs, summed over its hosts. The last three are ms for each ms.
struct Use {
  double limit_mhz = 0, demand_mhz = 0, usage_mhz = 0;
  double pools = 0, active = 0, steal = 0;
};

struct TaskRates {
  double speed = 1;
  bool is_running = false;
  Use cpu, gpu;
  double demand_mhz = 0;  // For CPUs and GPUs together, whether its hosts have GPUs or not.
};

struct Rates {
  std::vector<HostRates> hosts;
  std::vector<TaskRates> tasks;
};

[[nodiscard]] double power_at(const PowerModel& model, double load);
// A demand of the trace as a host with a speedup sees it.
[[nodiscard]] Demand on_host(Demand demand, const Task& spec, const HostState& host);

// Works out every supply and every power afresh.
[[nodiscard]] Rates rates_of(const World& world);

}  // namespace rackcast::testing::plain

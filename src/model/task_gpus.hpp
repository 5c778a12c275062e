#pragma once

#include <algorithm>
#include <cstdint>

#include "model/policies.hpp"
#include "model/topology.hpp"
#include "model/workload.hpp"

namespace rackcast {

// What a task's `gpu_count` counts. Job logs give whole GPUs, and OpenDC's traces give their cores.
enum class GpuUnit { device, core };

[[nodiscard]] inline GpuUnit gpu_unit_of(const AllocationPolicy& policy) {
  return std::holds_alternative<FilterPolicy>(policy) ? GpuUnit::core : GpuUnit::device;
}

// How many of a host's GPUs are the task's to use. A task with GPU work that reserves none may use them all.
[[nodiscard]] inline std::int32_t gpus_of(const Task& task, const DevicePool& gpus, GpuUnit unit) {
  if (gpus.devices == 0) return 0;
  if (task.gpu_count == 0) return task.profile.uses_gpu() ? gpus.devices : 0;
  const std::int64_t per_device = unit == GpuUnit::core ? gpus.cores_per_device : 1;
  return static_cast<std::int32_t>(
      std::min<std::int64_t>((task.gpu_count + per_device - 1) / per_device, gpus.devices));
}

// The most that a task may request of GPUs with a power cap. Without this bound, it would make up for the cap with
// GPUs that it did not reserve.
[[nodiscard]] inline double capped_request_mhz(const Task& task, const DevicePool& gpus, GpuUnit unit) {
  return gpus_of(task, gpus, unit) * gpus.device_mhz();
}

}  // namespace rackcast

#include "schedule/filter/eligibility.hpp"

#include <algorithm>

namespace rackcast {
namespace {

std::int64_t room_under(double ratio, std::int64_t total, std::int64_t reserved) {
  if (ratio == 0) return total;
  return std::min(total, static_cast<std::int64_t>(std::min(ratio * static_cast<double>(total), 9e18)) - reserved);
}

bool has_any_working_gpu(const ScheduleInput& input) {
  return std::ranges::any_of(input.groups, [](const ScheduleInput::Group& group) {
    return group.hosts.count > 0 && capacity_of(group.hardware).has_working_gpu;
  });
}

}  // namespace

// A task that reserves a GPU and never uses it loses no work on a topology that has none, so it may run there.
Eligibility::Eligibility(const FilterPolicy& policy, const ScheduleInput& input)
    : gpu_work_needs_gpu_(policy.gpu_tasks_need_gpu || input.scaling == Scaling::perfect),
      gpu_count_needs_gpu_(policy.gpu_tasks_need_gpu && has_any_working_gpu(input)) {
  for (const Filter& filter : policy.filters) {
    const auto tighten = [&](double& ratio) {
      ratio = ratio == 0 ? filter.allocation_ratio : std::min(ratio, filter.allocation_ratio);
    };
    switch (filter.kind) {
      case FilterKind::vcpu:
        tighten(core_ratio_);
        break;
      case FilterKind::ram:
        tighten(memory_ratio_);
        break;
      case FilterKind::vgpu:
        tighten(gpu_ratio_);
        break;
      case FilterKind::instance_count:
        task_limit_ = std::min(task_limit_, filter.limit);
        break;
      case FilterKind::vcpu_capacity:
        checks_core_speed_ = true;
        break;
    }
  }
}

Resources Eligibility::room_on(const HostStatus& host) const {
  if (!host.is_up || host.tasks >= task_limit_) return no_room;
  const Hardware& hardware = *host.hardware;
  return {.cores = room_under(core_ratio_, hardware.cpu.cores(), host.reserved.cores),
          .memory_mib = room_under(memory_ratio_, hardware.memory_mib, host.reserved.memory_mib),
          .gpus = gpu_ratio_ == 0 ? INT64_MAX : room_under(gpu_ratio_, hardware.gpu.cores(), host.reserved.gpus)};
}

bool Eligibility::suits(const Task& task, const Hardware& hardware) const {
  if (checks_core_speed_ && task.cpu_capacity_mhz > hardware.cpu.core_speed_mhz * task.cpu_count) return false;
  return (!gpu_work_needs_gpu_ && !gpu_count_needs_gpu_) || may_suit(need_of(task), hardware);
}

bool Eligibility::may_suit(const Need& need, const Hardware& hardware) const {
  const bool needs_gpu =
      (gpu_work_needs_gpu_ && need.needs_working_gpu) || (gpu_count_needs_gpu_ && need.per_host.gpus > 0);
  return !needs_gpu || capacity_of(hardware).has_working_gpu;
}

Eligibility::Traits Eligibility::traits_of(const Hardware& hardware) const {
  return {(gpu_work_needs_gpu_ || gpu_count_needs_gpu_) && capacity_of(hardware).has_working_gpu,
          checks_core_speed_ ? hardware.cpu.core_speed_mhz : 0};
}

}  // namespace rackcast

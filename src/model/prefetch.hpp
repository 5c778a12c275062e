#pragma once

#include <cstddef>
#include <span>

#include "model/workload.hpp"

namespace rackcast {

// For a walk in task order that needs the lengths of the tasks, whose fragments lie in the order of the file. Without
// it the benchmark tasks-100k takes 7% longer.
inline void prefetch_tasks_after(std::span<const Task> tasks, std::size_t task) {
  constexpr std::size_t tasks_ahead = 12;
  if (task + (2 * tasks_ahead) >= tasks.size()) return;
  __builtin_prefetch(&tasks[task + (2 * tasks_ahead)].profile);
  __builtin_prefetch(&tasks[task + (2 * tasks_ahead)].cpu_count);
  const std::span<const Fragment> fragments = tasks[task + tasks_ahead].profile.fragments;
  if (!fragments.empty()) __builtin_prefetch(&fragments.back());
}

}  // namespace rackcast

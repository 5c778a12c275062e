#pragma once

#include <algorithm>
#include <cstddef>
#include <span>

#include "model/workload.hpp"

namespace rackcast {

// For a walk in task order that needs their lengths: their fragments lie in the order of the file.
inline void prefetch_tasks_after(std::span<const Task> tasks, std::size_t task) {
  constexpr std::size_t tasks_ahead = 12;
  if (task + (2 * tasks_ahead) >= tasks.size()) return;
  __builtin_prefetch(&tasks[task + (2 * tasks_ahead)].profile);
  __builtin_prefetch(&tasks[task + (2 * tasks_ahead)].cpu_count);
  const std::span<const Fragment> fragments = tasks[task + tasks_ahead].profile.fragments;
  if (!fragments.empty()) __builtin_prefetch(&fragments.back());
}

// The tasks of a shared host are more streams than the processor follows by itself.
inline void prefetch_fragments_after(const Profile& profile, std::size_t fragment) {
  constexpr std::size_t fragments_ahead = 6;
  __builtin_prefetch(&profile.fragments[std::min(fragment + fragments_ahead, profile.fragments.size() - 1)]);
}

}  // namespace rackcast

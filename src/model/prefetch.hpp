#pragma once

#include <algorithm>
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

// The tasks of a shared host are more streams than the processor follows by itself. Without this the benchmark
// bitbrains-contended takes about 6% longer.
inline void prefetch_fragments_after(const Profile& profile, std::size_t fragment) {
  constexpr std::size_t fragments_ahead = 6;
  __builtin_prefetch(&profile.fragments[std::min(fragment + fragments_ahead, profile.fragments.size() - 1)]);
}

// For a walk that will soon play a profile from `position` on.
inline void prefetch_fragments_at(const Profile& profile, Millis position) {
  constexpr std::size_t fragments_per_cache_line = 4;
  constexpr std::size_t fragments_wanted = 48;
  if (profile.fragments.empty()) return;
  const std::size_t first = likely_fragment_at(profile, position);
  const std::size_t end = std::min(first + fragments_wanted, profile.fragments.size());
  for (std::size_t fragment = first; fragment < end; fragment += fragments_per_cache_line) {
    __builtin_prefetch(&profile.fragments[fragment]);
  }
}

}  // namespace rackcast

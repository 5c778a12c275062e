#pragma once

#include <algorithm>
#include <cstddef>

#include "model/workload.hpp"

namespace rackcast {

// Fetches the part of a task that most runs read.
inline void prefetch_task(const Task& task) {
  __builtin_prefetch(&task.profile);
  __builtin_prefetch(&task.node_count);
  __builtin_prefetch(&task.id);
}

// How far a walk in task order fetches ahead.
inline constexpr std::size_t tasks_fetched_ahead = 12;

// The tasks of a shared host are more streams than the processor follows by itself. Without this the benchmark
// bitbrains-contended takes about 6% longer.
inline void prefetch_fragments_after(const Profile& profile, std::size_t fragment) {
  constexpr std::size_t fragments_ahead = 6;
  __builtin_prefetch(&profile.fragments()[std::min(fragment + fragments_ahead, profile.fragments().size() - 1)]);
}

// For a walk that will soon play a profile from `position` on.
inline void prefetch_fragments_at(const Profile& profile, Millis position) {
  constexpr std::size_t fragments_per_cache_line = 4;
  constexpr std::size_t fragments_wanted = 48;
  if (profile.fragments().empty()) return;
  const std::size_t first = likely_fragment_at(profile, position);
  const std::size_t end = std::min(first + fragments_wanted, profile.fragments().size());
  for (std::size_t fragment = first; fragment < end; fragment += fragments_per_cache_line) {
    __builtin_prefetch(&profile.fragments()[fragment]);
  }
}

}  // namespace rackcast

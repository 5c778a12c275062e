#pragma once

#include <vector>

#include "model/speedup.hpp"

// An attempt on faster or slower hosts runs in its *own time*: the time of the trace divided by its speedup. It gets a
// copy of its task's profile in that time for as long as it is played, so the loops over fragments know nothing of
// speedups. Its positions, and the work that it saves or loses, count in own time too.
//
// The next attempt of the task keeps that time if it has the same speedup. Otherwise the work so far is converted to
// the trace's time, and becomes the origin of a new own time. For example, a task of 12 h saves 2 h of work at a
// speedup of 4, and then fails. It goes on at a speedup of 2 from the trace's 8th hour, and so needs 2 h more.

namespace rackcast {

// A profile that owns its arrays.
struct OwnedProfile {
  std::vector<Fragment> fragments;
  std::vector<double> gpu_mhz;  // Empty unless the task uses a GPU.

  void add(Millis end, const Demand& demand, bool uses_gpu) {
    fragments.push_back({end, demand.cpu_mhz});
    if (uses_gpu) gpu_mhz.push_back(demand.gpu_mhz);
  }
  [[nodiscard]] Profile profile() const { return {fragments, gpu_mhz.empty() ? nullptr : gpu_mhz.data()}; }
};

// Relates an attempt's own time to the time of the trace.
struct TimeScale {
  double speedup = 1;
  double origin_ms = 0;     // The position in the trace at which own time is 0.
  Millis before_origin{0};  // How long the work up to the origin took in earlier attempts.

  [[nodiscard]] bool is_that_of_trace() const { return speedup == 1 && origin_ms == 0; }
  [[nodiscard]] double in_trace(double own_ms) const { return origin_ms + (own_ms * speedup); }
  // The scale of an attempt that goes on from `own_ms` at another speedup.
  [[nodiscard]] TimeScale continued_at(double own_ms, double next_speedup) const;

  // Where the profile ends in own time. Work that is left takes at least 1 ms.
  [[nodiscard]] Millis length_of(const Profile& profile) const;
  // The profile from the origin on, in own time. A fragment is left out if it ends in the same ms as the one before it.
  [[nodiscard]] OwnedProfile applied_to(const Profile& profile) const;
};

}  // namespace rackcast

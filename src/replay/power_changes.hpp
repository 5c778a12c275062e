#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "model/site_power.hpp"

// A replay never merges the power series of its hosts. Each host instead books every change of its power at the first
// breakpoint after the change, as two numbers: the change ΔP, and the energy offset ΔP·t. The running sums of those
// numbers give the power and the energy at every breakpoint, as model/site_power.hpp derives. The sums are integers, so
// the order of the hosts does not matter.
//
// For example, take breakpoints at 60 s and 120 s. One host rises by 50 W at 10 s, and another falls by 30 W at 30 s
// and rises by 30 W at 60 s. The entry for 60 s holds +20 W and 50·10 − 30·30 = −400 J. The change at 60 s itself does
// not lie before that breakpoint, so it goes to the entry for 120 s, which holds +30 W and 1,800 J.

namespace rackcast {

// The changes of power of some hosts, summed by breakpoint.
class PowerChanges {
 public:
  struct Entry {
    Nanowatts change = 0;
    Picojoules energy_offset = 0;
  };

  // Of one host.
  struct Change {
    Millis time;
    std::int64_t change_nw;
  };

  explicit PowerChanges(std::span<const Millis> breakpoints)
      : breakpoints_(breakpoints), entries_(breakpoints.size()) {}
  // Appends each change to `changes` instead, for a caller that needs every step.
  explicit PowerChanges(std::vector<Change>& changes) : changes_(&changes) {}

  // Must be called before the changes of each host, which then come in time order.
  void rewind() { breakpoint_ = 0; }

  // Moves on to `time`. Changes from then until the time returned may be added as one.
  Millis move_to(Millis time) {
    if (changes_ != nullptr) [[unlikely]] {
      changes_->push_back({time, 0});
      return time + one_ms;
    }
    if (time >= breakpoints_[breakpoint_]) ++breakpoint_;
    if (time >= breakpoints_[breakpoint_])
      breakpoint_ = static_cast<std::size_t>(std::ranges::upper_bound(breakpoints_, time) - breakpoints_.begin());
    return breakpoints_[breakpoint_];
  }

  void add(std::int64_t change_nw, Picojoules energy_offset) {
    if (changes_ != nullptr) [[unlikely]] {
      changes_->back().change_nw += change_nw;
      return;
    }
    entries_[breakpoint_].change += change_nw;
    entries_[breakpoint_].energy_offset += energy_offset;
  }

  // There is one entry for each breakpoint.
  [[nodiscard]] std::span<const Entry> entries() const { return entries_; }

 private:
  std::span<const Millis> breakpoints_;
  std::vector<Entry> entries_;
  std::vector<Change>* changes_ = nullptr;
  std::size_t breakpoint_ = 0;
};

}  // namespace rackcast

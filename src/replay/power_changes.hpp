#pragma once

#include <algorithm>
#include <cstddef>
#include <span>
#include <vector>

#include "model/site_power.hpp"

namespace rackcast {

// Adds each change of a host's power to the first cut after it. Hosts are never merged into one series,
// and as the sums are integers their order does not matter.
class PowerChanges {
 public:
  struct Entry {
    Nanowatts change = 0;
    Picojoules moment = 0;
  };

  explicit PowerChanges(std::span<const Millis> cuts) : cuts_(cuts), entries_(cuts.size()) {}
  // Lists the changes one by one instead.
  explicit PowerChanges(std::vector<PowerStep>& changes) : changes_(&changes) {}

  // Before the changes of each host, which then come in time order.
  void rewind() { cut_ = 0; }

  // Moves on to `time`. Changes from then until the time returned may be added as one.
  Millis move_to(Millis time) {
    if (changes_ != nullptr) [[unlikely]] {
      changes_->push_back({time, 0});
      return time + one_ms;
    }
    if (time >= cuts_[cut_]) ++cut_;
    if (time >= cuts_[cut_]) cut_ = static_cast<std::size_t>(std::ranges::upper_bound(cuts_, time) - cuts_.begin());
    return cuts_[cut_];
  }

  void add(std::int64_t change_nw, Picojoules moment) {
    if (changes_ != nullptr) [[unlikely]] {
      changes_->back().power += change_nw;
      return;
    }
    entries_[cut_].change += change_nw;
    entries_[cut_].moment += moment;
  }

  // One for each cut.
  [[nodiscard]] std::span<const Entry> entries() const { return entries_; }

 private:
  std::span<const Millis> cuts_;
  std::vector<Entry> entries_;
  std::vector<PowerStep>* changes_ = nullptr;
  std::size_t cut_ = 0;
};

}  // namespace rackcast

#pragma once

#include <cstddef>
#include <optional>
#include <vector>

#include "base/time.hpp"

namespace rackcast {

// Things that fall due, in order of time and then of their own value. Nothing is ever taken back: the
// caller tells with `holds(time, item)` whether an entry is still meant.
template <class Item>
class EventQueue {
 public:
  void add(Millis time, Item item) {
    if (time >= never) return;
    entries_.emplace_back();
    rise(entries_.size() - 1, {time, item});
  }

  template <class Holds>
  [[nodiscard, gnu::always_inline]] Millis next(const Holds& holds) {
    for (; !entries_.empty(); pop()) {
      if (holds(entries_[0].time, entries_[0].item)) return entries_[0].time;
    }
    return never;
  }

  template <class Holds>
  [[nodiscard, gnu::always_inline]] std::optional<Item> take_due(Millis now, const Holds& holds) {
    if (entries_.empty() || entries_[0].time > now || next(holds) > now) return std::nullopt;
    const Item item = entries_[0].item;
    pop();
    return item;
  }

 private:
  struct Entry {
    Millis time;
    Item item;

    // Without a branch: std::priority_queue mispredicts one at every other level.
    [[nodiscard]] bool precedes(const Entry& other) const {
      return time.count() < other.time.count() + static_cast<int>(item < other.item);
    }
  };

  void rise(std::size_t hole, Entry entry) {
    for (; hole > 0 && entry.precedes(entries_[(hole - 1) / 2]); hole = (hole - 1) / 2) {
      entries_[hole] = entries_[(hole - 1) / 2];
    }
    entries_[hole] = entry;
  }

  [[gnu::noinline]] void pop() {
    const std::size_t last = entries_.size() - 1;
    std::size_t hole = 0;
    for (std::size_t child = 1; child < last; child = (2 * hole) + 1) {
      child += static_cast<std::size_t>(entries_[child + 1].precedes(entries_[child]));
      entries_[hole] = entries_[child];
      hole = child;
    }
    if (hole < last) rise(hole, entries_[last]);
    entries_.pop_back();
  }

  std::vector<Entry> entries_;  // A binary heap.
};

}  // namespace rackcast

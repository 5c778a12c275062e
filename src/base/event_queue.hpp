#pragma once

#include <algorithm>
#include <cstddef>
#include <functional>
#include <optional>
#include <utility>
#include <vector>

#include "base/time.hpp"

namespace rackcast {

// Things that fall due, in order of time and then of their own value. Nothing is ever taken back: the caller tells
// with `holds(time, item)` whether an entry is still meant. Without that test, every entry is.
template <class Item>
class EventQueue {
 public:
  struct AlwaysHolds {
    bool operator()(Millis /*time*/, Item /*item*/) const { return true; }
  };

  // Counts the entries that are no longer meant too.
  [[nodiscard]] std::size_t size() const { return entries_.size(); }

  void add(Millis time, Item item) {
    if (time >= never) return;
    entries_.emplace_back(time, item);
    std::ranges::push_heap(entries_, std::greater{});
  }

  template <class Holds = AlwaysHolds>
  [[nodiscard]] Millis next(const Holds& holds = {}) {
    for (; !entries_.empty(); pop()) {
      const auto [time, item] = entries_.front();
      if (holds(time, item)) return time;
    }
    return never;
  }

  template <class Holds = AlwaysHolds>
  [[nodiscard]] std::optional<Item> take_due(Millis now, const Holds& holds = {}) {
    if (entries_.empty() || entries_.front().first > now || next(holds) > now) return std::nullopt;
    const Item item = entries_.front().second;
    pop();
    return item;
  }

  // Tells the queue that one more of its entries is no longer meant. Once those are half of all, they go in one sweep,
  // which is cheaper than to take each from the top of a heap that they have swollen. To call this is optional.
  template <class Holds>
  void note_void(const Holds& holds) {
    if (2 * ++void_entries_ < entries_.size()) return;
    std::erase_if(entries_, [&](const Entry& entry) { return !holds(entry.first, entry.second); });
    std::ranges::make_heap(entries_, std::greater{});
    void_entries_ = 0;
  }

 private:
  using Entry = std::pair<Millis, Item>;

  void pop() {
    std::ranges::pop_heap(entries_, std::greater{});
    entries_.pop_back();
  }

  std::vector<Entry> entries_;    // A heap, with the earliest entry in front.
  std::size_t void_entries_ = 0;  // Those noted since the last sweep.
};

}  // namespace rackcast

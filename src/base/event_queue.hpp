#pragma once

#include <functional>
#include <optional>
#include <queue>
#include <utility>
#include <vector>

#include "base/time.hpp"

namespace rackcast {

// Things that fall due, in order of time and then of their own value. Nothing is ever taken back: the
// caller tells with `holds(time, item)` whether an entry is still meant.
template <class Item>
class EventQueue {
 public:
  void add(Millis time, Item item) {
    if (time < never) entries_.emplace(time, item);
  }

  template <class Holds>
  [[nodiscard]] Millis next(const Holds& holds) {
    for (; !entries_.empty(); entries_.pop()) {
      const auto [time, item] = entries_.top();
      if (holds(time, item)) return time;
    }
    return never;
  }

  template <class Holds>
  [[nodiscard]] std::optional<Item> take_due(Millis now, const Holds& holds) {
    if (entries_.empty() || entries_.top().first > now || next(holds) > now) return std::nullopt;
    const Item item = entries_.top().second;
    entries_.pop();
    return item;
  }

 private:
  using Entry = std::pair<Millis, Item>;

  std::priority_queue<Entry, std::vector<Entry>, std::greater<>> entries_;
};

}  // namespace rackcast

#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <vector>

#include "base/time.hpp"

namespace rackcast {

// Finds a time in a list that is in time order, without a search of the whole list. Time is cut into buckets of equal
// width, about one for each item, and the index knows the first item of each. Times count from time zero.
//
// The list itself is passed to every call. An index that was made of no list finds the same items, only more slowly.
// Without the indexes, the benchmark study-1056 takes a tenth longer.
class TimeIndex {
 public:
  TimeIndex() = default;

  template <class Item>
  TimeIndex(const std::vector<Item>& items, Millis Item::* time_of) {
    if (items.empty()) return;
    width_bits_ = std::bit_width(static_cast<std::size_t>((items.back().*time_of).count()) / items.size());
    firsts_.reserve(items.size() + 1);
    for (std::size_t item = 0; item < items.size(); ++item) {
      while (firsts_.size() <= bucket_of(items[item].*time_of)) firsts_.push_back(item);
    }
  }

  // How many items lie before `time`, which is not negative.
  template <class Item>
  [[nodiscard]] std::size_t count_before(Millis time, const std::vector<Item>& items, Millis Item::* time_of) const {
    const std::size_t bucket = bucket_of(time);
    const Item* first = items.data() + (firsts_.empty() ? 0 : firsts_[std::min(bucket, firsts_.size() - 1)]);
    const Item* last = items.data() + (bucket + 1 < firsts_.size() ? firsts_[bucket + 1] : items.size());
    return static_cast<std::size_t>(std::ranges::lower_bound(first, last, time, {}, time_of) - items.data());
  }

 private:
  [[nodiscard]] std::size_t bucket_of(Millis time) const {
    return static_cast<std::size_t>(time.count()) >> width_bits_;
  }

  int width_bits_ = 0;
  std::vector<std::size_t> firsts_;
};

}  // namespace rackcast

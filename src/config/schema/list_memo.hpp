#pragma once

#include <cstddef>
#include <map>
#include <memory>
#include <mutex>
#include <utility>

#include "io/json/json.hpp"

namespace rackcast {

// Keeps what was worked out from a list of hosts, for as long as that list exists. The scenarios of a sweep share every
// list in which nothing is swept, and so a list of thousands of hosts is gone through once, not once for each value.
// Any thread may use it.
template <class Value>
class ListMemo {
 public:
  // Null if nothing is kept for the list.
  [[nodiscard]] std::shared_ptr<const Value> find(const Json& list) const {
    const std::scoped_lock lock(mutex_);
    const auto entry = entries_.find(list.weak_identity());
    return entry != entries_.end() ? entry->second.value : nullptr;
  }

  void keep(const Json& list, std::shared_ptr<const Value> value) {
    if (list.items().empty()) return;
    const std::scoped_lock lock(mutex_);
    if (items_ >= forget_at_items_) forget_vanished_lists();
    items_ += list.items().size();
    entries_.insert_or_assign(list.weak_identity(), Entry{std::move(value), list.items().size()});
  }

  template <class Make>
  [[nodiscard]] std::shared_ptr<const Value> get(const Json& list, const Make& make) {
    std::shared_ptr<const Value> value = find(list);
    if (!value) keep(list, value = std::make_shared<const Value>(make()));
    return value;
  }

 private:
  struct Entry {
    std::shared_ptr<const Value> value;
    std::size_t items;
  };

  // A sweep that leads into a list makes a new list for every scenario.
  void forget_vanished_lists() {
    std::erase_if(entries_, [](const auto& entry) { return entry.first.expired(); });
    items_ = 0;
    for (const auto& [list, entry] : entries_) items_ += entry.items;
    forget_at_items_ = 2 * items_;
  }

  mutable std::mutex mutex_;
  std::map<std::weak_ptr<const void>, Entry, std::owner_less<>> entries_;
  std::size_t items_ = 0;
  std::size_t forget_at_items_ = 0;
};

}  // namespace rackcast

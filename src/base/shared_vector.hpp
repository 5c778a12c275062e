#pragma once

#include <algorithm>
#include <cstddef>
#include <memory>
#include <utility>
#include <vector>

namespace rackcast {

// A vector whose copies share their items, so that it is copied, and compared with a copy, in one step. A vector that
// is changed while it shares its items gets its own first.
template <class Item>
class SharedVector {
 public:
  // NOLINTBEGIN(readability-identifier-naming): the standard library fixes these names.
  using value_type = Item;
  using const_iterator = const Item*;
  // NOLINTEND(readability-identifier-naming)

  SharedVector() = default;
  explicit SharedVector(std::vector<Item> items) : items_(std::make_shared<std::vector<Item>>(std::move(items))) {}

  [[nodiscard]] std::size_t size() const { return items_ ? items_->size() : 0; }
  [[nodiscard]] bool empty() const { return size() == 0; }
  [[nodiscard]] const Item* begin() const { return items_ ? items_->data() : nullptr; }
  [[nodiscard]] const Item* end() const { return begin() + size(); }
  [[nodiscard]] const Item& operator[](std::size_t index) const { return (*items_)[index]; }
  [[nodiscard]] const Item& front() const { return items_->front(); }
  [[nodiscard]] const Item& back() const { return items_->back(); }

  void push_back(Item item) { own_items().push_back(std::move(item)); }
  void resize(std::size_t size) { own_items().resize(size); }

  [[nodiscard]] bool is_copy_of(const SharedVector& other) const { return items_ == other.items_; }
  bool operator==(const SharedVector& other) const { return is_copy_of(other) || std::ranges::equal(*this, other); }

 private:
  std::vector<Item>& own_items() {
    if (items_.use_count() != 1) items_ = std::make_shared<std::vector<Item>>(begin(), end());
    return *items_;
  }

  std::shared_ptr<std::vector<Item>> items_;
};

}  // namespace rackcast

#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace rackcast {

// Numbers distinct texts in the order they are added. The empty text is always number 0.
class NameTable {
 public:
  using Id = std::uint32_t;

  NameTable() { add(""); }

  Id add(std::string_view text);
  [[nodiscard]] std::optional<Id> find(std::string_view text) const;
  // Valid until the next `add`.
  [[nodiscard]] std::string_view operator[](Id id) const {
    return {letters_.data() + bounds_[id], bounds_[id + 1] - bounds_[id]};
  }
  [[nodiscard]] std::size_t size() const { return bounds_.size() - 1; }

 private:
  static constexpr Id vacant = UINT32_MAX;

  struct Slot {
    std::uint32_t hash = 0;
    Id id = vacant;
  };

  [[nodiscard]] std::size_t slot_of(std::string_view text, std::uint32_t hash) const;
  void grow();

  // A million names are three arrays, not a million allocations.
  std::string letters_;
  std::vector<std::size_t> bounds_{0};
  std::vector<Slot> slots_ = std::vector<Slot>(16);
};

}  // namespace rackcast

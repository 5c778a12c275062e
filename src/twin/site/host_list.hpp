#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "base/error.hpp"

namespace rackcast {

inline constexpr std::size_t longest_node_name = 100;

// One of Slurm's host lists. It has items between commas, each with any number of brackets: `r[1-2]n[08-10,15],login`
// is nine names. A short list can stand for billions of names, so it is counted before any name is built.
class HostList {
 public:
  // Refuses a list that is not well formed. The list borrows `text`.
  HostList(std::string_view text, const Place& place);

  // A double, because a product of ranges may exceed every integer.
  [[nodiscard]] double size() const { return size_; }

  // Calls `visit` with each name. The last bracket of an item changes fastest.
  template <class Visit>
  void for_each(const Visit& visit) const {
    std::string name;
    for (const Item& item : items_) expand(item, 0, name, visit);
  }

 private:
  struct Range {
    std::uint64_t first = 0;
    std::uint64_t last = 0;
    std::size_t width = 0;  // The digits of `first` as it is written. Every number is padded to that many.
  };
  // Some text, and the bracket that follows it, if any.
  struct Piece {
    std::string_view text;
    std::vector<Range> ranges;
  };
  using Item = std::vector<Piece>;

  [[nodiscard]] static Range range_of(std::string_view text, const Place& place);
  [[nodiscard]] static Item take_item(std::string_view& rest, const Place& place);
  static void append_padded(std::string& name, std::uint64_t number, std::size_t width);

  template <class Visit>
  static void expand(const Item& item, std::size_t index, std::string& name, const Visit& visit) {
    const std::size_t before = name.size();
    const Piece& piece = item[index];
    name += piece.text;
    if (piece.ranges.empty()) visit(std::string_view(name));
    for (const Range& range : piece.ranges) {
      for (std::uint64_t number = range.first; number <= range.last; ++number) {
        name.resize(before + piece.text.size());
        append_padded(name, number, range.width);
        expand(item, index + 1, name, visit);
      }
    }
    name.resize(before);
  }

  std::vector<Item> items_;  // The last piece of each item, and no other, has no bracket.
  double size_ = 0;
};

// Counts the names that the host lists of one input stand for, so that reading it always ends soon.
class NameBudget {
 public:
  void spend(double names, const Place& place);

 private:
  double spent_ = 0;
};

}  // namespace rackcast

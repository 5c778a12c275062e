#pragma once

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <vector>

namespace rackcast {

using QueuePosition = std::size_t;  // Counts the tasks that joined a queue before this one.
inline constexpr QueuePosition no_position = SIZE_MAX;

// An ordered set of queue positions, with a bit for each. A bit of each further level tells whether a word of the level
// below has any bit set, so no call takes more than a few steps.
class PositionSet {
 public:
  [[nodiscard]] bool empty() const { return first_ == no_position; }
  [[nodiscard]] QueuePosition first() const { return first_; }
  [[nodiscard]] bool contains(QueuePosition position) const { return (word(0, position / 64) & bit(position)) != 0; }

  void insert(QueuePosition position) {
    if (position < first_) first_ = position;
    for (std::vector<std::uint64_t>& words : levels_) {
      if (position / 64 >= words.size()) words.resize((position / 64) + 1);
      const bool was_empty = words[position / 64] == 0;
      words[position / 64] |= bit(position);
      if (!was_empty) return;
      position /= 64;
    }
  }

  // The position must be in the set.
  void erase(QueuePosition position) {
    if (position == first_) first_ = after(position);
    for (std::vector<std::uint64_t>& words : levels_) {
      words[position / 64] &= ~bit(position);
      if (words[position / 64] != 0) return;
      position /= 64;
    }
  }

  // The next higher position in the set, or `no_position`.
  [[nodiscard]] QueuePosition after(QueuePosition position) const {
    for (std::size_t level = 0; level < levels_.size(); ++level, position /= 64) {
      const std::uint64_t higher = word(level, position / 64) & ~(bit(position) | (bit(position) - 1));
      if (higher == 0) continue;
      position = lowest_in(position / 64, higher);
      while (level-- > 0) position = lowest_in(position, levels_[level][position]);
      return position;
    }
    return no_position;
  }

 private:
  static std::uint64_t bit(std::size_t index) { return std::uint64_t{1} << (index % 64); }
  static std::size_t lowest_in(std::size_t word_index, std::uint64_t bits) {
    return (word_index * 64) + static_cast<std::size_t>(std::countr_zero(bits));
  }
  [[nodiscard]] std::uint64_t word(std::size_t level, std::size_t index) const {
    return index < levels_[level].size() ? levels_[level][index] : 0;
  }

  std::array<std::vector<std::uint64_t>, 6> levels_;  // Enough for 2^36 positions.
  QueuePosition first_ = no_position;
};

}  // namespace rackcast

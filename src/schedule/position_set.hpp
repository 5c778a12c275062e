#pragma once

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <vector>

namespace rackcast {

using QueuePosition = std::size_t;  // A place in a queue.
inline constexpr QueuePosition no_ticket = SIZE_MAX;

// An ordered set of tickets, a bit for each. A bit of each further level tells whether a word of the one below has
// any, so no call takes more than a few steps.
class PositionSet {
 public:
  [[nodiscard]] bool empty() const { return first_ == no_ticket; }
  [[nodiscard]] QueuePosition first() const { return first_; }
  [[nodiscard]] bool contains(QueuePosition ticket) const { return (word(0, ticket / 64) & bit(ticket)) != 0; }

  void insert(QueuePosition ticket) {
    if (ticket < first_) first_ = ticket;
    for (std::vector<std::uint64_t>& words : levels_) {
      if (ticket / 64 >= words.size()) words.resize((ticket / 64) + 1);
      const bool was_empty = words[ticket / 64] == 0;
      words[ticket / 64] |= bit(ticket);
      if (!was_empty) return;
      ticket /= 64;
    }
  }

  // It must be in the set.
  void erase(QueuePosition ticket) {
    if (ticket == first_) first_ = after(ticket);
    for (std::vector<std::uint64_t>& words : levels_) {
      words[ticket / 64] &= ~bit(ticket);
      if (words[ticket / 64] != 0) return;
      ticket /= 64;
    }
  }

  // The next higher ticket in the set, or `no_ticket`.
  [[nodiscard]] QueuePosition after(QueuePosition ticket) const {
    for (std::size_t level = 0; level < levels_.size(); ++level, ticket /= 64) {
      const std::uint64_t higher = word(level, ticket / 64) & ~(bit(ticket) | (bit(ticket) - 1));
      if (higher == 0) continue;
      ticket = lowest_in(ticket / 64, higher);
      while (level-- > 0) ticket = lowest_in(ticket, levels_[level][ticket]);
      return ticket;
    }
    return no_ticket;
  }

 private:
  static std::uint64_t bit(std::size_t index) { return std::uint64_t{1} << (index % 64); }
  static std::size_t lowest_in(std::size_t word_index, std::uint64_t bits) {
    return (word_index * 64) + static_cast<std::size_t>(std::countr_zero(bits));
  }
  [[nodiscard]] std::uint64_t word(std::size_t level, std::size_t index) const {
    return index < levels_[level].size() ? levels_[level][index] : 0;
  }

  std::array<std::vector<std::uint64_t>, 6> levels_;  // Enough for 2^36 tickets.
  QueuePosition first_ = no_ticket;
};

}  // namespace rackcast

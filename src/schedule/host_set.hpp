#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <utility>
#include <vector>

#include "base/ids.hpp"
#include "model/topology.hpp"

namespace rackcast {

// One bit for each host. Sets that are combined are of the same hosts.
class HostSet {
 public:
  explicit HostSet(std::size_t hosts) : words_((hosts + word_bits - 1) / word_bits) {}

  [[nodiscard]] bool contains(HostId host) const { return (words_[index_of(host) / word_bits] & bit_of(host)) != 0; }
  void flip(HostId host) { words_[index_of(host) / word_bits] ^= bit_of(host); }
  void clear() { std::ranges::fill(words_, 0); }

  void operator|=(const HostSet& other) {
    for (std::size_t word = 0; word < words_.size(); ++word) words_[word] |= other.words_[word];
  }
  void operator-=(const HostSet& other) {
    for (std::size_t word = 0; word < words_.size(); ++word) words_[word] &= ~other.words_[word];
  }
  void operator&=(const HostSet& other) {
    for (std::size_t word = 0; word < words_.size(); ++word) words_[word] &= other.words_[word];
  }

  [[nodiscard]] bool empty() const {
    return std::ranges::all_of(words_, [](std::uint64_t bits) { return bits == 0; });
  }
  [[nodiscard]] std::int64_t count() const {
    std::int64_t members = 0;
    for (const std::uint64_t bits : words_) members += std::popcount(bits);
    return members;
  }

  // The member that has `position` members before it.
  [[nodiscard]] HostId at(std::size_t position) const {
    std::size_t word = 0;
    for (; std::cmp_greater_equal(position, std::popcount(words_.at(word))); ++word) {
      position -= static_cast<std::size_t>(std::popcount(words_[word]));
    }
    std::uint64_t bits = words_[word];
    for (; position > 0; --position) bits &= bits - 1;
    return id_at<HostId>(lowest_in(word, bits));
  }

  // Visits the members within `range` in host order, while `visit` returns true. False if it was stopped.
  template <class Visit>
  bool for_each(HostRange range, const Visit& visit) const {
    return for_each_also_in(*this, range, visit);
  }

  // The same for the hosts that are in both sets.
  template <class Visit>
  bool for_each_also_in(const HostSet& other, HostRange range, const Visit& visit) const {
    std::uint64_t mask = ~std::uint64_t{0} << (range.first % word_bits);
    for (std::size_t word = range.first / word_bits; word * word_bits < range.end(); ++word) {
      for (std::uint64_t bits = words_[word] & other.words_[word] & mask; bits != 0; bits &= bits - 1) {
        const std::size_t host = lowest_in(word, bits);
        if (host >= range.end()) return true;
        if (!visit(id_at<HostId>(host))) return false;
      }
      mask = ~std::uint64_t{0};
    }
    return true;
  }

 private:
  static constexpr std::size_t word_bits = 64;

  static std::uint64_t bit_of(HostId host) { return std::uint64_t{1} << (index_of(host) % word_bits); }
  static std::size_t lowest_in(std::size_t word, std::uint64_t bits) {
    return (word * word_bits) + static_cast<std::size_t>(std::countr_zero(bits));
  }

  std::vector<std::uint64_t> words_;
};

}  // namespace rackcast

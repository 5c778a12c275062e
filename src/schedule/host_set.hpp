#pragma once

#include <algorithm>
#include <bit>
#include <compare>
#include <cstdint>
#include <functional>
#include <span>
#include <utility>
#include <vector>

#include "base/ids.hpp"
#include "model/topology.hpp"

namespace rackcast {

// One bit for each host. Sets that are combined must be for the same number of hosts.
class HostSet {
 public:
  // Some of the 64 hosts that share one word of a set. A list of parts is a cheap form of a set with few hosts.
  struct Part {
    std::size_t word;
    std::uint64_t bits;

    template <class Visit>
    void for_each(const Visit& visit) const {
      for (std::uint64_t rest = bits; rest != 0; rest &= rest - 1) visit(lowest_host(word, rest));
    }
  };

  HostSet() = default;
  explicit HostSet(std::size_t hosts) : words_((hosts + word_bits - 1) / word_bits) {}

  [[nodiscard]] static std::uint64_t bit_of(HostId host) { return std::uint64_t{1} << (index_of(host) % word_bits); }
  [[nodiscard]] static std::vector<Part> parts_of(std::span<const HostId> hosts) {
    std::vector<Part> parts;
    for (const HostId host : hosts) {
      if (parts.empty() || parts.back().word != word_of(host)) parts.push_back({word_of(host), 0});
      parts.back().bits |= bit_of(host);
    }
    return parts;
  }

  [[nodiscard]] std::size_t word_count() const { return words_.size(); }
  [[nodiscard]] std::uint64_t word(std::size_t index) const { return words_[index]; }
  [[nodiscard]] std::uint64_t& word(std::size_t index) { return words_[index]; }

  [[nodiscard]] bool contains(HostId host) const { return (words_[word_of(host)] & bit_of(host)) != 0; }
  void flip(HostId host) { words_[word_of(host)] ^= bit_of(host); }
  void set(HostId host, bool is_member) {
    std::uint64_t& bits = words_[word_of(host)];
    bits = (bits & ~bit_of(host)) | (is_member ? bit_of(host) : 0);
  }
  void insert(HostRange range) {
    for_each_part(range, [&](Part part) { words_[part.word] |= part.bits; });
  }
  void clear() { std::ranges::fill(words_, 0); }

  void operator&=(const HostSet& other) { combine(other, std::bit_and{}); }
  void operator|=(const HostSet& other) { combine(other, std::bit_or{}); }
  void operator-=(const HostSet& other) {
    combine(other, [](std::uint64_t own, std::uint64_t removed) { return own & ~removed; });
  }
  auto operator<=>(const HostSet&) const = default;

  [[nodiscard]] bool intersects(const HostSet& other) const {
    for (std::size_t index = 0; index < words_.size(); ++index) {
      if ((words_[index] & other.words_[index]) != 0) return true;
    }
    return false;
  }
  [[nodiscard]] bool empty() const { return !intersects(*this); }
  [[nodiscard]] std::int64_t count() const { return count({0, static_cast<std::uint32_t>(words_.size() * word_bits)}); }
  [[nodiscard]] std::int64_t count(HostRange range) const {
    std::int64_t members = 0;
    for_each_part(range, [&](Part part) {
      if (const std::uint64_t bits = words_[part.word] & part.bits; bits != 0) members += std::popcount(bits);
    });
    return members;
  }

  // The member that has `position` members before it.
  [[nodiscard]] HostId at(std::size_t position) const {
    std::size_t index = 0;
    for (; std::cmp_greater_equal(position, std::popcount(words_.at(index))); ++index) {
      position -= static_cast<std::size_t>(std::popcount(words_[index]));
    }
    std::uint64_t bits = words_[index];
    for (; position > 0; --position) bits &= bits - 1;
    return lowest_host(index, bits);
  }

  // Visits the members within `range` in host order, while `visit` returns true. False if it was stopped.
  template <class Visit>
  bool for_each(HostRange range, const Visit& visit) const {
    return for_each_also_in(*this, range, visit);
  }

  // The same for the hosts that are in both sets.
  template <class Visit>
  bool for_each_also_in(const HostSet& other, HostRange range, const Visit& visit) const {
    std::uint64_t mask = all_bits << (range.first % word_bits);
    for (std::size_t index = range.first / word_bits; index * word_bits < range.end(); ++index) {
      for (std::uint64_t bits = words_[index] & other.words_[index] & mask; bits != 0; bits &= bits - 1) {
        const HostId host = lowest_host(index, bits);
        if (index_of(host) >= range.end()) return true;
        if (!visit(host)) return false;
      }
      mask = all_bits;
    }
    return true;
  }

 private:
  static constexpr std::size_t word_bits = 64;
  static constexpr std::uint64_t all_bits = ~std::uint64_t{0};

  static std::size_t word_of(HostId host) { return index_of(host) / word_bits; }
  static HostId lowest_host(std::size_t index, std::uint64_t bits) {
    return id_at<HostId>((index * word_bits) + static_cast<std::size_t>(std::countr_zero(bits)));
  }

  template <class Visit>
  static void for_each_part(HostRange range, const Visit& visit) {
    if (range.count == 0) return;
    const std::size_t last = range.end() - 1;
    Part part{range.first / word_bits, all_bits << (range.first % word_bits)};
    for (; part.word < last / word_bits; part = {part.word + 1, all_bits}) visit(part);
    visit({part.word, part.bits & (all_bits >> (word_bits - 1 - (last % word_bits)))});
  }

  template <class Operation>
  void combine(const HostSet& other, const Operation& operation) {
    std::ranges::transform(words_, other.words_, words_.begin(), operation);
  }

  std::vector<std::uint64_t> words_;
};

}  // namespace rackcast

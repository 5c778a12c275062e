#pragma once

#include <bit>
#include <cstdint>
#include <vector>

#include "base/ids.hpp"
#include "model/topology.hpp"

namespace rackcast {

// One bit for each host.
class HostSet {
 public:
  explicit HostSet(std::size_t hosts) : words_((hosts + word_bits - 1) / word_bits) {}

  void flip(HostId host) { words_[index_of(host) / word_bits] ^= std::uint64_t{1} << (index_of(host) % word_bits); }

  // Visits the members within `range` in host order, while `visit` returns true. False if it was stopped.
  template <class Visit>
  bool for_each(HostRange range, const Visit& visit) const {
    std::uint64_t mask = ~std::uint64_t{0} << (range.first % word_bits);
    for (std::size_t word = range.first / word_bits; word * word_bits < range.end(); ++word) {
      for (std::uint64_t bits = words_[word] & mask; bits != 0; bits &= bits - 1) {
        const std::size_t host = (word * word_bits) + static_cast<std::size_t>(std::countr_zero(bits));
        if (host >= range.end()) return true;
        if (!visit(id_at<HostId>(host))) return false;
      }
      mask = ~std::uint64_t{0};
    }
    return true;
  }

 private:
  static constexpr std::size_t word_bits = 64;
  std::vector<std::uint64_t> words_;
};

}  // namespace rackcast

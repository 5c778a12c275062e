#pragma once

// Scans over the users of a host, which every change makes. Where they hit cannot be predicted, so they first mark
// the hits in a word, as vector code.

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <span>

#include "base/time.hpp"

namespace rackcast {

inline constexpr std::size_t users_per_word = 64;

[[nodiscard]] Millis earliest_in_many(std::span<const Millis> times);
[[nodiscard]] inline Millis earliest_in(std::span<const Millis> times) {
  return times.size() == 1 ? times[0] : earliest_in_many(times);
}

// Each takes a word's worth at most.
[[nodiscard]] std::uint64_t mark_equal(std::span<const Millis> times, Millis time);
[[nodiscard]] std::uint64_t mark_unequal(std::span<const double> values, const double* others);

template <class Mark, class Visit>
void for_each_marked(std::size_t users, const Mark& mark, const Visit& visit) {
  for (std::size_t first = 0; first < users; first += users_per_word) {
    for (std::uint64_t marks = mark(first, std::min(users_per_word, users - first)); marks != 0; marks &= marks - 1) {
      visit(first + static_cast<std::size_t>(std::countr_zero(marks)));
    }
  }
}

// These call `visit(user)` in order.
template <class Visit>
void for_each_due(std::span<const Millis> times, Millis now, const Visit& visit) {
  if (times.size() == 1) {
    if (times[0] == now) visit(0);
    return;
  }
  const auto mark = [&](std::size_t first, std::size_t count) { return mark_equal(times.subspan(first, count), now); };
  for_each_marked(times.size(), mark, visit);
}

template <class Visit>
void for_each_changed(std::span<const double> values, std::span<const double> new_values, const Visit& visit) {
  const auto mark = [&](std::size_t first, std::size_t count) {
    return mark_unequal(values.subspan(first, count), &new_values[first]);
  };
  for_each_marked(values.size(), mark, visit);
}

}  // namespace rackcast

#pragma once

// Every change on a host scans its tasks for those that it concerns. A processor cannot predict which those are, so the
// scans first mark them as the bits of a word, in vector code, and then visit the set bits.

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <span>

#include "base/time.hpp"

namespace rackcast {

inline constexpr std::size_t tasks_per_word = 64;

[[nodiscard]] Millis earliest_in_many(std::span<const Millis> times);
[[nodiscard]] inline Millis earliest_in(std::span<const Millis> times) {
  return times.size() == 1 ? times[0] : earliest_in_many(times);
}

// Each of these two takes at most `tasks_per_word` values, and returns a bit for each.
[[nodiscard]] std::uint64_t mark_equal(std::span<const Millis> times, Millis time);
[[nodiscard]] std::uint64_t mark_unequal(std::span<const double> values, const double* others);

template <class Mark, class Visit>
void for_each_marked(std::size_t tasks, const Mark& mark, const Visit& visit) {
  for (std::size_t first = 0; first < tasks; first += tasks_per_word) {
    for (std::uint64_t marks = mark(first, std::min(tasks_per_word, tasks - first)); marks != 0; marks &= marks - 1) {
      visit(first + static_cast<std::size_t>(std::countr_zero(marks)));
    }
  }
}

// This function and the next call `visit(index)` in rising order.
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

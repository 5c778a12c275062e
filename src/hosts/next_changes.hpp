#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "base/earliest.hpp"

namespace rackcast {

// Calls `advance(user)` for each user whose next change is `now`, in order, and returns the earliest of the others.
// Which are due cannot be predicted, so they are first listed in `due`, without a branch.
template <class Advance>
Millis advance_due(std::span<const Millis> next_changes, Millis now, std::vector<std::uint32_t>& due,
                   const Advance& advance) {
  if (due.size() < next_changes.size()) due.resize(next_changes.size());
  std::uint32_t* end = due.data();
  Millis next_change = never;
  for (std::uint32_t user = 0; user < next_changes.size(); ++user) {
    const auto is_due = static_cast<std::int64_t>(next_changes[user] == now);
    *end = user;
    end += is_due;
    next_change = earliest(next_change, next_changes[user] + (never * is_due));
  }
  for (const std::uint32_t user : std::span(due.data(), end)) advance(user);
  return next_change;
}

}  // namespace rackcast

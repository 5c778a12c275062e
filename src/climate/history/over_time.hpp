#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <vector>

#include "climate/history/history.hpp"

// Questions about the order of a history's attempts in time.
namespace rackcast {

// Empty if no attempt has a time.
[[nodiscard]] std::optional<double> latest_time_s(const History& history);

// The history as it stood at `time_s`. Attempts that begin later are dropped, and later times are unknown, as is the
// status to which they led.
[[nodiscard]] History history_as_of(History history, double time_s);

// The attempts after which their job was tried again, by name and then by their first time. A row that a record holds
// twice is one attempt.
[[nodiscard]] std::vector<const JobAttempt*> earlier_attempts(std::span<const JobAttempt> attempts,
                                                              std::size_t name_count);

}  // namespace rackcast

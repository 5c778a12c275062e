#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "base/time.hpp"
#include "climate/workflow/setting.hpp"

namespace rackcast {

inline constexpr std::int64_t no_job_limit = INT64_MAX;

// How long a job that has failed waits before it is submitted again.
struct RetryDelay {
  enum class Growth : std::uint8_t { none, linear, tenfold };
  Millis first{0};
  Growth growth = Growth::none;

  [[nodiscard]] Millis after(std::int64_t failures) const;
};

// Reads `HH:MM`, and drops any seconds.
[[nodiscard]] std::optional<Millis> read_wallclock(const Setting& setting);
// The shortest WALLCLOCK that holds this time, as `HH:MM`.
[[nodiscard]] std::string wallclock_text(Millis time);
// A limit that is absent or negative is no limit.
[[nodiscard]] std::int64_t read_job_limit(const Setting& setting);
[[nodiscard]] std::optional<std::int64_t> read_retrials(const Setting& setting);
// Seconds: `N` is constant, `+N` gives N, 2N, 3N, and `*N` gives N, 10N, 100N. Absent or -1 is no delay.
[[nodiscard]] RetryDelay read_retry_delay(const Setting& setting);

// Refuses a key that would change the result in a way that a forecast does not model.
[[noreturn]] void refuse_as_unmodelled(const Setting& setting);

}  // namespace rackcast

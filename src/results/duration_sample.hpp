#pragma once

#include <algorithm>
#include <cstddef>
#include <optional>
#include <utility>
#include <vector>

#include "base/percentile.hpp"
#include "base/time.hpp"
#include "base/units.hpp"

namespace rackcast {

// A sample of durations. Its mean and its percentiles are unknown if it is empty.
class DurationSample {
 public:
  void reserve(std::size_t count) { times_.reserve(count); }
  void add(Millis time) {
    times_.push_back(time);
    sum_ms_ += time.count();
  }

  [[nodiscard]] std::size_t count() const { return times_.size(); }

  [[nodiscard]] std::optional<double> mean_s() const {
    if (times_.empty()) return std::nullopt;
    return to_double(sum_ms_) / (1000 * static_cast<double>(times_.size()));
  }

  [[nodiscard]] std::optional<double> share_above(std::optional<Millis> limit) const {
    if (times_.empty() || !limit) return std::nullopt;
    const auto above = std::ranges::count_if(times_, [&](Millis time) { return time > *limit; });
    return static_cast<double>(above) / static_cast<double>(times_.size());
  }

  // By nearest rank. The sample is left split at that rank, so a higher percentile needs to search only the rest.
  [[nodiscard]] std::optional<double> percentile_s(std::size_t percent) const {
    if (times_.empty()) return std::nullopt;
    const auto rank = static_cast<std::ptrdiff_t>(nearest_rank(percent, times_.size()));
    const std::ptrdiff_t split = std::exchange(last_rank_, rank);
    std::nth_element(times_.begin() + (split <= rank ? split : 0), times_.begin() + rank, times_.end());
    return in_seconds(times_[static_cast<std::size_t>(rank)]);
  }

 private:
  mutable std::vector<Millis> times_;
  mutable std::ptrdiff_t last_rank_ = 0;
  Int128 sum_ms_ = 0;
};

}  // namespace rackcast

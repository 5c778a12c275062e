#pragma once

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <deque>

namespace rackcast {

// The mean of the last values of a trace, as time-shifting and batteries compare with it.
class RecentMean {
 public:
  explicit RecentMean(std::int64_t window) : window_(static_cast<std::size_t>(window)) {}

  void add(double value) {
    values_.push_back(value);
    accumulate(value);
    if (values_.size() > window_) {
      accumulate(-values_.front());
      values_.pop_front();
    }
  }

  // How far the newest value lies above the mean. A difference that rounding could cause is 0.
  [[nodiscard]] double newest_above_mean() const {
    const double difference = values_.back() - ((sum_ + lost_) / static_cast<double>(values_.size()));
    return std::abs(difference) <= 1e-9 ? 0 : difference;
  }

 private:
  // A compensated sum, so that years of rows leave no drift.
  void accumulate(double value) {
    const double sum = sum_ + value;
    lost_ += std::abs(sum_) >= std::abs(value) ? (sum_ - sum) + value : (value - sum) + sum_;
    sum_ = sum;
  }

  std::size_t window_;
  std::deque<double> values_;
  double sum_ = 0;
  double lost_ = 0;
};

}  // namespace rackcast

#pragma once

#include <optional>

namespace rackcast {

// Tells from the pace so far how long some work will still take. The clock starts at the first report, because the time
// before it went into reading inputs and planning, which will not come again.
class TimeLeft {
 public:
  // `done` is a share from 0 to 1, and `now_s` may count from any time.
  void note(double done, double now_s) {
    const bool is_new_work = !first_ || (done <= first_->done && done < latest_.done);
    latest_ = {done, now_s};
    if (is_new_work) first_ = latest_;
  }

  // Empty until enough of the work, or of the time, has been watched to know the pace.
  [[nodiscard]] std::optional<double> seconds() const {
    constexpr double enough_work = 0.05;
    constexpr double enough_time_s = 3;
    if (!first_) return std::nullopt;
    const double work = latest_.done - first_->done;
    const double time_s = latest_.at_s - first_->at_s;
    if (work <= 0 || (work < enough_work && time_s < enough_time_s)) return std::nullopt;
    return (1 - latest_.done) * time_s / work;
  }

 private:
  struct Report {
    double done = 0;
    double at_s = 0;
  };

  std::optional<Report> first_;
  Report latest_;
};

}  // namespace rackcast

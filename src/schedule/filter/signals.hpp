#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "model/recent_mean.hpp"
#include "model/schedule_input.hpp"
#include "schedule/filter/placement.hpp"

namespace rackcast {

enum class TaskLength : std::uint8_t { brief, lengthy };

[[nodiscard]] inline TaskLength length_of(Millis estimate) {
  return estimate < 2 * one_hour ? TaskLength::brief : TaskLength::lengthy;
}

// Follows the trace of each site row by row, and tells where it is low enough to start deferred tasks, and
// where it is high enough to stop running ones.
class Signals {
 public:
  Signals(const ScheduleInput& input, const TimeShift& settings);

  [[nodiscard]] Millis next_row() const { return next_row_; }
  // Moves to the rows that begin at `now`, which must be `next_row()`.
  void begin_rows(Millis now);

  struct Lows {
    std::vector<std::uint8_t> sites;
    bool anywhere = false;
    bool everywhere = false;
  };
  [[nodiscard]] const Lows& low_for(TaskLength length) const { return lows_[index_of(length)]; }
  // Whether one site can be low while another is not.
  [[nodiscard]] bool can_differ() const { return traces_.size() > 1; }
  // Whether a row of the site's trace has just begun, and is high.
  [[nodiscard]] bool stops_tasks(std::size_t site) const { return traces_[trace_of_site_[site]].stops_tasks; }

 private:
  struct Trace {
    const Series* series;
    std::size_t first_row;
    std::size_t coming_row;
    Millis coming_at;
    RecentMean mean;
    RecentMean stopper_mean;
    std::array<bool, 2> is_low{};
    bool stops_tasks = false;
  };

  void begin_row(Trace& trace);
  [[nodiscard]] double quantile(const Series& series, std::size_t row, std::int64_t horizon_rows, double share);

  const TimeShift& settings_;
  Millis time_zero_;
  std::vector<Trace> traces_;  // Each trace is here once, however many sites follow it.
  std::vector<std::size_t> trace_of_site_;
  std::array<Lows, 2> lows_;
  Millis next_row_ = never;
  std::vector<double> forecast_;
};

}  // namespace rackcast

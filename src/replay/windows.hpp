#pragma once

#include <cstdint>
#include <vector>

#include "replay/replay.hpp"

namespace rackcast {

// A time at which every host is looked at.
struct Stop {
  enum class Kind : std::uint8_t { sample, bin_end, trace_row };
  Millis time;
  Kind kind;
  std::size_t index;  // The index of the sample in its window, or of the bin.
};

// A stretch of time whose rows fit in memory.
struct Window {
  std::vector<Millis> breakpoints;  // The window ends at the last breakpoint.
  std::vector<Stop> stops;          // In time order.
  std::vector<Sample> samples;
};

// Divides a run into windows, by its inputs alone. The last window reaches past the end of the run, so that what
// happens at the end is played too.
class Windows {
 public:
  // `rows_per_sample` counts those of the host table.
  Windows(const ReplayRequest& request, std::size_t rows_per_sample);

  // Fills in the next window. Returns false when none is left.
  bool next(Window& window);

 private:
  // Adds those of `more_breakpoints` that lie after the time reached and before `time`.
  void add_breakpoints_before(Millis time, Window& window);
  // Returns about how many rows it adds to the largest table.
  std::size_t add_samples_at(Millis time, Window& window);

  const ReplayRequest& request_;
  Millis end_;
  Samples samples_;
  std::size_t rows_per_sample_;
  std::vector<Millis> trace_rows_;  // When rows of traces begin. The last entry is `never`.
  std::size_t next_trace_row_ = 0;
  std::size_t next_added_breakpoint_ = 0;
  std::int64_t next_sample_ = 0;
  std::int64_t finished_tasks_ = 0;
  Millis reached_{0};
};

}  // namespace rackcast

#pragma once

#include <cstdint>
#include <random>
#include <vector>

#include "climate/forecast/timings.hpp"

namespace rackcast {

// The chance of one run. Each job's first draws depend on its position alone, so that variants with the same jobs
// differ only in what was varied.
class Draws {
 public:
  Draws(const SubmissionPlan& plan, const Timings& timings, std::int64_t seed, std::size_t run);

  [[nodiscard]] Millis run_time(JobIndex job) const { return next_[job].run_time; }
  [[nodiscard]] Millis wait(JobIndex job) const { return next_[job].wait; }
  void draw_again(JobIndex job);
  // The whole run time of a job that has run for `elapsed`: one of those that are longer or, with none, just that.
  [[nodiscard]] Millis run_time_beyond(JobIndex job, Millis elapsed);
  // From 0 up to 1.
  [[nodiscard]] double share_of_load() const { return share_of_load_; }

 private:
  struct Drawn {
    Millis run_time{0};
    Millis wait{0};
  };

  [[nodiscard]] std::size_t position_below(std::size_t count);

  const SubmissionPlan& plan_;
  const Timings& timings_;
  std::mt19937_64 generator_;
  double share_of_load_;
  std::vector<Drawn> next_;
};

}  // namespace rackcast

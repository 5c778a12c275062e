#pragma once

#include <memory>
#include <stop_token>
#include <vector>

#include "base/thread_pool.hpp"
#include "engine/schedule.hpp"
#include "schedule/fleet.hpp"

namespace rackcast {

// Knows how fast running attempts advance, and so when they complete. Each scaling policy has its own model.
class ProgressModel {
 public:
  virtual ~ProgressModel() = default;

  // Starts an attempt, whose task must have some work left.
  virtual void start(AttemptId id, Millis now) = 0;
  // Fills in what the attempt did, by its outcome, and keeps the position from which its task would go on.
  virtual void stop(AttemptId id, Millis now) = 0;

  // Returns a time before which no attempt completes.
  [[nodiscard]] virtual Millis next_wake() = 0;
  virtual void collect_completed(Millis now, std::vector<AttemptId>& completed) = 0;
  // Called last in each instant, once all starts and stops at `now` are known.
  virtual void settle(Millis now) = 0;
};

// NoDelay: an attempt's end is known when it starts, and no fragment is looked at.
[[nodiscard]] std::unique_ptr<ProgressModel> make_no_delay_progress(Schedule& schedule);
// Perfect: each attempt advances as fast as its hosts supply it.
[[nodiscard]] std::unique_ptr<ProgressModel> make_perfect_progress(Schedule& schedule, const Fleet& fleet,
                                                                   std::stop_token stop, ThreadPool* pool);

}  // namespace rackcast

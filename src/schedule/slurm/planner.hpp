#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "schedule/slurm/plan_timeline.hpp"
#include "schedule/slurm/slurm_state.hpp"

namespace rackcast {

// Finds the earliest time at which a job fits beside the running jobs, the reservations and the plans of one backfill
// cycle. Within a cycle, hosts only become scarcer, so a time at which a request did not fit need never be tried again.
class BackfillPlanner {
 public:
  BackfillPlanner(SlurmState& state, Ticks resolution);

  // Forgets all plans. No search will go beyond `window_end`.
  void begin_cycle(Millis now, Millis window_end);

  [[nodiscard]] bool fits_now(const JobRequest& request);
  // The request must not fit before `earliest`, which lies ahead. Raises that time until the request fits, and returns
  // true, or until it is after `until`.
  [[nodiscard]] bool find(const JobRequest& request, Millis& earliest, Millis until);
  // After either has returned true, these are the hosts among which the job can choose.
  [[nodiscard]] const HostSet& found() const { return found_; }
  // Takes the best of them, whole.
  void plan(const JobRequest& request, Millis start);

 private:
  // The end of a plan or of a reservation.
  struct Release {
    Millis time;
    std::int64_t hosts;
  };
  // What the jobs that a search has seen end held on one shared host.
  struct Freed {
    Resources resources;
    std::int32_t jobs = 0;
    std::uint64_t search = 0;
  };
  struct Bound {
    JobRequest request;
    Millis earliest{0};
  };

  [[nodiscard]] Millis known_earliest(const JobRequest& request, Millis enough) const;
  void remember(const JobRequest& request, Millis earliest) {
    bounds_[bound_count_++ % bounds_.size()] = {request, earliest};
  }
  void add_release(Millis time, std::int64_t hosts);
  void remove_taken(const JobRequest& request, Millis start);
  [[nodiscard]] std::int64_t vacate(const Occupancy::Placement& ending, const JobRequest& request);
  [[nodiscard]] bool has_power(const JobRequest& request, Millis start, Millis& next);
  [[nodiscard]] bool search(const JobRequest& request, Millis& time, Millis until);

  SlurmState& state_;
  Ticks resolution_;
  Millis now_{0};
  PlanTimeline plans_;
  std::vector<Release> releases_;  // In time order.
  std::array<Bound, 16> bounds_;   // The results of the last searches, which also bound those of larger requests.
  std::size_t bound_count_ = 0;

  // The state of one search.
  HostSet with_room_;
  HostSet without_room_;  // The request's other hosts that are not out.
  HostSet found_;
  std::vector<Freed> freed_;  // By host.
  std::uint64_t searches_ = 0;
};

}  // namespace rackcast

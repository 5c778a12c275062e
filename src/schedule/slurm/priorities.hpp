#pragma once

#include <optional>
#include <span>

#include "schedule/slurm/fair_share.hpp"
#include "schedule/slurm/site_job.hpp"

namespace rackcast {

// The multiples of a period since 1970, in the times of a run.
struct Ticks {
  Millis period;
  Millis time_zero;  // Since 1970.

  [[nodiscard]] Millis at_or_before(Millis time) const { return round_down(time + time_zero, period) - time_zero; }
  [[nodiscard]] Millis at_or_after(Millis time) const { return round_up(time + time_zero, period) - time_zero; }
  [[nodiscard]] Millis after(Millis time) const { return at_or_before(time) + period; }
  [[nodiscard]] bool include(Millis time) const { return at_or_before(time) == time; }
};

// Slurm's multifactor priority. Slurm sets the priority of every waiting job at each refresh. Here none is stored: it
// follows from the job and the last refresh, and is worked out when a pass reaches the job.
class Priorities {
 public:
  // The policy and the associations must outlive it. `site` is what all hosts have together.
  Priorities(const SlurmPolicy& policy, std::span<const Association> associations, const TresValues& site,
             Millis time_zero);

  [[nodiscard]] double fixed_part_of(const Task& task, const SiteJob& job) const;
  [[nodiscard]] double of(const SiteJob& job);
  [[nodiscard]] bool grow_with_age() const { return rules_.weight_age > 0; }
  [[nodiscard]] bool change_with_time() const { return grow_with_age() || fair_share_; }
  // No priority changes later than this after the last job became ready, started or ended.
  [[nodiscard]] Millis time_to_settle() const;

  [[nodiscard]] const Ticks& refreshes() const { return refreshes_; }
  // Makes the refreshes up to now that are still to be made, and returns whether any priority may have changed. It must
  // be called at each instant at which a job starts or ends, before the two functions below.
  bool refresh_until(Millis now);
  void on_started(TaskId id, const SiteJob& job, Millis start);
  void on_left(TaskId id, Millis now);

 private:
  [[nodiscard]] double size_factor(const JobRequest& request) const;

  const PriorityRules& rules_;
  std::span<const Association> associations_;
  TresValues site_;
  // The weights for each unit of a `jobFactor` and of the `priority` of a QOS or an association.
  double partition_weight_;
  double qos_weight_;
  double association_weight_;
  Ticks refreshes_;
  Millis refreshed_at_;
  std::optional<FairShare> fair_share_;  // Unset if it has no weight.
};

}  // namespace rackcast

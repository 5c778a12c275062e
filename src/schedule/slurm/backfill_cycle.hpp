#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "schedule/slurm/planner.hpp"
#include "schedule/slurm/slurm_state.hpp"

namespace rackcast {

// Goes through the queue, starts each job that delays none before it, and plans hosts for the others.
//
// Plans are dear, and serve only to keep later jobs from starting. So a job that cannot start now is merely noted, and
// gets its plan only when a later job would otherwise start and that plan might be in its way. A cycle in which no job
// fits the free hosts thus makes no plan at all. The starts are the same as if every job were planned in its turn.
class BackfillCycle {
 public:
  // The rules and the state must outlive it.
  BackfillCycle(const BackfillRules& rules, SlurmState& state, Millis time_zero);

  // Returns whether it started any job.
  bool run(Millis now);

 private:
  struct NotedJob {
    const JobRequest* request;
    Millis earliest;  // It cannot start before this time.
  };

  [[nodiscard]] bool is_skipped(TaskId id) const;
  [[nodiscard]] bool may_start(const JobRequest& request);

  const BackfillRules& rules_;
  SlurmState& state_;
  BackfillPlanner planner_;
  Millis now_{0};
  std::vector<NotedJob> noted_;
  std::size_t planned_ = 0;  // So many of the noted jobs have had their turn to be planned.
  std::vector<std::int64_t> tested_of_user_;
  std::vector<std::int64_t> tested_of_partition_;
  HostSet open_;
};

}  // namespace rackcast

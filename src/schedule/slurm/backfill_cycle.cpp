#include "schedule/slurm/backfill_cycle.hpp"

#include <algorithm>
#include <optional>

namespace rackcast {

BackfillCycle::BackfillCycle(const BackfillRules& rules, SlurmState& state, Millis time_zero)
    : rules_(rules), state_(state), planner_(state, {rules.resolution, time_zero}) {}

bool BackfillCycle::run(Millis now) {
  state_.find_open_hosts(open_);
  if (open_.empty()) return false;
  now_ = now;
  planner_.begin_cycle(now, now + rules_.window);
  noted_.clear();
  planned_ = 0;
  if (rules_.most_tested_of_user > 0) tested_of_user_.assign(state_.user_count(), 0);
  if (rules_.most_tested_of_partition > 0) tested_of_partition_.assign(state_.layout().partition_count(), 0);

  std::int64_t tested = 0;
  std::int64_t started = 0;
  LaneQueue& queue = state_.queue();
  queue.begin_walk();
  while (const std::optional<TaskId> id = queue.next()) {
    if (is_skipped(*id)) {
      queue.skip_rest_of_lane();
      continue;
    }
    const SiteJob& job = state_.job(*id);
    if (!tested_of_user_.empty()) ++tested_of_user_[job.membership->user];
    if (!tested_of_partition_.empty()) ++tested_of_partition_[job.membership->partition->index];
    if (may_start(job.request)) {
      state_.start_from_queue(*id, planner_.found());
      state_.find_open_hosts(open_);
      if (++started == rules_.most_started || open_.empty()) break;
    } else {
      noted_.push_back({&job.request, now + one_ms});
    }
    if (++tested == rules_.most_tested) break;
  }
  if (JobPower* power = state_.power()) power->drop_plans();
  return started > 0;
}

bool BackfillCycle::is_skipped(TaskId id) const {
  const Membership& member = *state_.job(id).membership;
  return (!tested_of_user_.empty() && tested_of_user_[member.user] == rules_.most_tested_of_user) ||
         (!tested_of_partition_.empty() &&
          tested_of_partition_[member.partition->index] == rules_.most_tested_of_partition) ||
         state_.is_held(id, now_);
}

// A noted job that cannot start before this one has ended is not in its way, and its plan will later be the same
// whether or not this one runs. Any other needs its plan now, and so do all before it, since their plans shape its own.
bool BackfillCycle::may_start(const JobRequest& request) {
  if (!planner_.fits_now(request)) return false;
  const Millis window_end = now_ + rules_.window;
  const Millis latest_end = later_by(now_ + state_.choice().longest_boot(), request.limit);
  const Millis horizon = std::min(later_by(latest_end, rules_.resolution), window_end);
  for (std::size_t rival = planned_; rival < noted_.size(); ++rival) {
    if (!planner_.find(*noted_[rival].request, noted_[rival].earliest, horizon)) continue;
    while (planned_ <= rival) {
      auto& [noted, earliest] = noted_[planned_++];
      if (!planner_.find(*noted, earliest, window_end)) continue;
      planner_.plan(*noted, earliest);
      if (earliest <= horizon && !planner_.fits_now(request)) return false;
    }
  }
  // The searches have overwritten the hosts that were found for this job.
  return planner_.fits_now(request);
}

}  // namespace rackcast

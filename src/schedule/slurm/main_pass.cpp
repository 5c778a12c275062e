#include "schedule/slurm/main_pass.hpp"

#include <optional>

namespace rackcast {

void MainPass::run(Millis now) {
  state_.find_open_hosts(open_);
  if (open_.empty()) return;
  LaneQueue& queue = state_.queue();
  JobRequest kept_out;  // The last request for which reservations left too few hosts.
  queue.begin_walk();
  while (const std::optional<TaskId> id = queue.next()) {
    const JobRequest& request = state_.job(*id).request;
    const HostPool& pool = *request.suitable->pool;
    if (request.asks_no_less_than(kept_out)) continue;
    if (state_.is_held(*id, now) || !pool.hosts.intersects(open_)) {
      queue.skip_rest_of_lane();
      continue;
    }
    hosts_ = request.suitable->hosts;
    state_.calendar().remove_reserved(hosts_, pool.reservation, now, later_by(now, request.limit));
    if (!state_.choice().has_enough(hosts_, request.hosts)) {
      kept_out = request;
      continue;
    }
    hosts_ &= open_;
    state_.occupancy().keep_hosts_with_room(hosts_, request);
    if (JobPower* power = state_.power()) power->keep_powered(hosts_, request, now);
    if (state_.choice().has_enough(hosts_, request.hosts)) {
      state_.start_from_queue(*id, hosts_);
      open_ &= state_.occupancy().open();
    } else {
      open_ -= pool.hosts;
    }
    if (open_.empty()) return;
  }
}

}  // namespace rackcast

#pragma once

#include <map>
#include <span>
#include <vector>

#include "schedule/fleet.hpp"
#include "schedule/host_set.hpp"
#include "schedule/slurm/site_job.hpp"

namespace rackcast {

// An index of the fleet that tells which hosts have room for a job, and when the jobs on them are expected to end.
class Occupancy {
 public:
  struct Placement {
    TaskId task{};
    Resources per_host;
    std::vector<HostSet::Part> hosts;
  };
  // By start + limit. For a job that outlives its limit, that is not after the present.
  using Placements = std::multimap<Millis, Placement>;

  Occupancy(const TaskSet& tasks, const Fleet& fleet);

  void update(HostId host);
  // Must be called before the fleet hears of the job, and `add` after that.
  void announce(const JobRequest& request, std::span<const HostId> hosts);
  void add(TaskId id, const JobRequest& request, std::span<const HostId> hosts, Millis expected_end);
  void remove(TaskId id) { placements_.erase(placement_of_[index_of(id)]); }

  [[nodiscard]] const Placements& placements() const { return placements_; }
  [[nodiscard]] const HostSet& up() const { return up_; }
  // The hosts that are up and may have room for some task.
  [[nodiscard]] const HostSet& open() const { return open_; }
  // The hosts with more than one job.
  [[nodiscard]] const HostSet& shared() const { return shared_; }

  void keep_hosts_with_room(HostSet& hosts, const JobRequest& request) const;
  // Whether a shared host has room once `jobs_gone` of its jobs have left, which held `freed`.
  [[nodiscard]] bool will_have_room(HostId host, const JobRequest& request, const Resources& freed,
                                    std::int32_t jobs_gone) const {
    if (request.suitable->are_taken_whole()) return fleet_[host].tasks == jobs_gone;
    return (unreserved(host) + freed).holds(request.per_host);
  }

 private:
  [[nodiscard]] Resources unreserved(HostId host) const {
    const Hardware& hardware = *fleet_[host].hardware;
    return Resources{hardware.cpu.cores(), hardware.memory_mib, hardware.gpu.devices} - fleet_[host].reserved;
  }

  const Fleet& fleet_;
  Resources least_;  // No task takes less of anything.
  HostSet up_;
  HostSet open_;
  HostSet used_;
  HostSet shared_;
  HostSet taken_whole_;  // By the last job that each host got.
  Placements placements_;
  std::vector<Placements::const_iterator> placement_of_;  // By task.
};

}  // namespace rackcast

#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <span>
#include <vector>

#include "schedule/power/site_budgets.hpp"
#include "schedule/slurm/site_job.hpp"

namespace rackcast {

// The power budgets as the policy `slurm` needs them: a job has room only in the clusters where it has power for its
// limit, and the plans of a backfill cycle claim power too.
class JobPower {
 public:
  // The input must have `policy_budgets`. It and the dispatcher must outlive this object.
  JobPower(const ScheduleInput& input, const Dispatcher& dispatcher, PowerEstimate estimate);

  // What a job claims in each cluster that has enough of its hosts. The list lasts as long as this object.
  [[nodiscard]] std::span<const ClusterClaim> claims_of(TaskId id, const JobRequest& request);
  // The last time at which the job could start if nothing else ran. It may be `never`, or negative.
  [[nodiscard]] Millis last_chance(const JobRequest& request);
  [[nodiscard]] Millis next_change(Millis after) const { return budgets_.next_change(after); }

  // Both remove the hosts of the clusters in which the job has no power, from now or from a later `start`.
  void keep_powered(HostSet& hosts, const JobRequest& request, Millis now);
  struct Shortage {
    bool is_everywhere = true;
    Millis first_end = never;  // The first later start with power in a cluster that has none at `start`.
  };
  Shortage keep_powered(HostSet& hosts, const JobRequest& request, Millis now, Millis start);

  void on_placed(TaskId id, const JobRequest& request, HostId first_host, Millis expected_end);
  void on_left(TaskId id) { budgets_.on_left(id); }
  // A plan's hosts are rounded to the resolution, but its claim is not. It would otherwise count beside the claim of
  // the job that it follows on the same hosts, and a budget for all hosts at full load could keep jobs waiting.
  void plan(const JobRequest& request, HostId first_host, Millis start);
  void drop_plans() { budgets_.drop_plans(); }

 private:
  // The part of one cluster that a job could use.
  struct ClusterPart {
    std::uint32_t cluster;
    std::int64_t hosts = 0;
    std::vector<std::uint32_t> groups;
  };

  [[nodiscard]] const std::vector<ClusterPart>& parts_of(const SuitableHosts& suitable);
  [[nodiscard]] const ClusterClaim& claim_at(const JobRequest& request, HostId host) const;
  void remove_cluster(HostSet& hosts, std::uint32_t cluster);

  const ScheduleInput& input_;
  SiteBudgets budgets_;
  std::map<const SuitableHosts*, std::vector<ClusterPart>> parts_;
  std::deque<std::vector<ClusterClaim>> claims_;
  HostSet removed_;
};

}  // namespace rackcast

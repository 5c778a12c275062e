#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>

#include "base/units.hpp"
#include "model/batch_rules.hpp"
#include "schedule/slurm/member_limits.hpp"
#include "schedule/slurm/site_layout.hpp"

namespace rackcast {

struct ClusterClaim {
  Nanowatts claim = 0;
  std::uint32_t cluster = 0;
};

// All of a job that decides where and when it fits.
struct JobRequest {
  const SuitableHosts* suitable = nullptr;
  Resources per_host;
  Millis limit{0};  // At the least speedup of the suitable hosts.
  std::int32_t hosts = 1;
  std::span<const ClusterClaim> claims;  // Of power, in each cluster with enough of its hosts. Empty without a budget.

  [[nodiscard]] TresValues amounts() const { return tres_of(per_host, hosts); }
  // If so, it fits nowhere and at no time at which the other does not.
  [[nodiscard]] bool asks_no_less_than(const JobRequest& other) const {
    return suitable == other.suitable && limit >= other.limit && hosts >= other.hosts &&
           per_host.holds(other.per_host) &&
           std::ranges::equal(claims, other.claims, [](const ClusterClaim& own, const ClusterClaim& others) {
             return own.cluster == others.cluster && own.claim >= others.claim;
           });
  }
};

// What the jobs of one user in one account, QOS and partition have in common.
struct Membership {
  std::size_t index = 0;
  std::size_t association = 0;
  std::size_t user = 0;  // 0 for no user, and else the label plus 1.
  const SitePartition* partition = nullptr;
  const QosRules* qos = nullptr;
  Millis longest_limit = never;  // By `maxTime` and `maxWall`.
  MemberLimits limits;

  // When a task is terminated on hosts of this speedup, or `never`. The site's own times are not divided by it.
  [[nodiscard]] Millis time_limit_of(const Task& task, double speedup) const {
    const Millis asked = task.time_limit < never ? at_speedup(task.time_limit, speedup) : partition->rules.default_time;
    return std::min(asked, longest_limit);
  }
  // How long the policy expects the task to run there.
  [[nodiscard]] Millis limit_of(const Task& task, double speedup) const {
    const Millis limit = time_limit_of(task, speedup);
    return limit < never ? std::max(limit, one_ms) : estimate_of(task, speedup);
  }
};

// A task as the policy `slurm` sees it.
struct SiteJob {
  JobRequest request;
  const Membership* membership = nullptr;
  double fixed_priority = 0;   // The part of its priority that never changes, before any rounding.
  Millis ready = never;        // For a job that was shifted, this is its planned start.
  Millis last_chance = never;  // After this time, no budget will leave it enough power.
  bool is_queued = false;
};

}  // namespace rackcast

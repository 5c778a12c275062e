#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "model/batch_rules.hpp"
#include "schedule/policy.hpp"
#include "schedule/power/claim_timeline.hpp"

namespace rackcast {

// What a policy knows of power: each site's timeline of claims, and what each task would claim. A site without a budget
// has a timeline too, on which all power is spare.
class SiteBudgets {
 public:
  // The input must have `policy_budgets`. It and the dispatcher must outlive this object.
  SiteBudgets(const ScheduleInput& input, const Dispatcher& dispatcher, PowerEstimate estimate);

  // The task's `node_count` times its highest claim on any host of the cluster that could hold it. With
  // `takes_whole_hosts` it answers for the whole CPU of each, and otherwise for the share of its cores.
  [[nodiscard]] Nanowatts claim_in(std::uint32_t cluster, TaskId id, bool takes_whole_hosts) {
    return claim_on(kinds_[cluster], id, takes_whole_hosts);
  }
  // The same for a task that may use only some groups of hosts.
  [[nodiscard]] Nanowatts claim_on(std::span<const std::uint32_t> groups, TaskId id, bool takes_whole_hosts);

  [[nodiscard]] ClaimTimeline& timeline_of(std::uint32_t cluster) { return timelines_[input_.clusters[cluster].site]; }
  void drop_plans();
  // The next time at which any site's budget takes a new value, or `never`.
  [[nodiscard]] Millis next_change(Millis after) const;

  // A task keeps its claim from its placement until it leaves its hosts.
  void on_placed(TaskId id, std::uint32_t cluster, Nanowatts claim, Millis expected_end);
  void on_left(TaskId id);

 private:
  struct Claimant {
    std::optional<Demand> demand;  // Kept, since finding it reads all of the task's fragments.
    ClaimTimeline* timeline = nullptr;
    ClaimTimeline::Handle claim;
  };

  [[nodiscard]] Claimant& claimant(TaskId id);
  [[nodiscard]] Demand expected_demand(TaskId id);

  const ScheduleInput& input_;
  const Dispatcher& dispatcher_;
  PowerEstimate estimate_;
  std::vector<std::vector<std::uint32_t>> kinds_;  // By cluster, the first group of each kind of host.
  std::vector<ClaimTimeline> timelines_;           // By site.
  std::vector<Millis> changes_;
  std::vector<Claimant> claimants_;  // By task.
};

}  // namespace rackcast

#pragma once

#include <cstddef>
#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "model/scenario.hpp"

namespace rackcast::testing::plain {

// An account, and a user or none.
using Member = std::pair<std::string, std::optional<std::string>>;

// What the policy `slurm` makes of one task, whatever the time.
struct SlurmTerms {
  PartitionRules partition;
  std::vector<std::size_t> partition_hosts;
  const HostPeriod* reservation = nullptr;
  std::vector<std::size_t> pool;   // The hosts of the partition, within the reservation.
  std::vector<std::size_t> hosts;  // Those that have the features and could hold the task.
  QosRules qos, partition_qos;     // The second has no name if there is none.
  Member member;
  TresValues amounts{};

  // The end of the task's time on hosts of this speedup, or `never`.
  [[nodiscard]] Millis time_limit(const Task& task, double speedup) const;
};

[[nodiscard]] SlurmTerms slurm_terms_of(const Scenario& scenario, const Task& task);
[[nodiscard]] std::vector<std::size_t> hosts_listed(const Topology& topology, const std::vector<std::string>& names);

// The entry of an association, or one with the defaults.
[[nodiscard]] AssociationRules rules_of(const SlurmPolicy& policy, const Member& member);
// The association and all above it, up to the root.
[[nodiscard]] std::vector<Member> line_of(const SlurmPolicy& policy, const Member& member);
// The value of the nearest in that line that has one.
template <class Value>
[[nodiscard]] std::optional<Value> inherited(const SlurmPolicy& policy, const Member& member,
                                             std::optional<Value> AssociationRules::* key) {
  for (const Member& above : line_of(policy, member)) {
    if (const std::optional<Value> value = rules_of(policy, above).*key) return value;
  }
  return std::nullopt;
}

// Whether a task would exceed a limit of a QOS or an association, beside the tasks that run.
[[nodiscard]] bool exceeds_a_limit(const SlurmPolicy& policy, const SlurmTerms& task,
                                   const std::vector<const SlurmTerms*>& running);

// `usage` has every association of the tree, each with the usage of all below it.
[[nodiscard]] std::map<Member, double> fair_share_factors(const SlurmPolicy& policy,
                                                          const std::map<Member, double>& usage);

}  // namespace rackcast::testing::plain

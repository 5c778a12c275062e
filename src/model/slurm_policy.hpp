#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/time.hpp"

// The parts of a `SlurmPolicy`. Dates count from 1970 in the workload's own times, that is, before any
// `submissionTime` has moved it. Hosts are lists of names, which `hosts_named` resolves.
namespace rackcast {

// The resources that Slurm tracks, which it calls TRES, and the number of jobs. Memory is in MiB.
enum class Tres : std::uint8_t { jobs, node, cpu, mem, gpu };
inline constexpr auto tres_names = std::to_array<std::string_view>({"jobs", "node", "cpu", "mem", "gpu"});
inline constexpr std::size_t tres_count = tres_names.size();

// Both are in the order of `Tres`.
using TresValues = std::array<double, tres_count>;
using TresLimits = std::array<std::optional<double>, tres_count>;

inline constexpr std::string_view root_account = "root";
inline constexpr std::string_view default_qos = "normal";

enum class FairShareRule { tree, classic };

struct PriorityRules {
  double weight_age = 0;
  double weight_fair_share = 0;
  double weight_job_size = 0;
  double weight_partition = 0;
  double weight_qos = 0;
  double weight_association = 0;
  double weight_recorded = 0;
  TresValues weight_tres{};

  // Whether the factor of that weight is divided by the largest of its kind.
  bool scales_partition = true;
  bool scales_qos = true;
  bool scales_association = true;
  bool scales_tres = true;

  Millis max_age = 7 * one_day;
  Millis decay_half_life = 7 * one_day;  // Usage does not decay if this is 0.
  Millis calc_period = 300 * one_second;
  FairShareRule fair_share = FairShareRule::tree;
  double dampening = 1;
  bool favors_small = false;
  bool is_size_relative_to_time = false;
  bool bills_largest_tres = false;
  bool operator==(const PriorityRules&) const = default;
};

struct BackfillRules {
  Millis interval = 30 * one_second;
  Millis window = one_day;
  Millis resolution = 60 * one_second;
  std::int64_t most_tested = 500;
  // For these three, 0 is no limit.
  std::int64_t most_tested_of_user = 0;
  std::int64_t most_tested_of_partition = 0;
  std::int64_t most_started = 0;
  bool operator==(const BackfillRules&) const = default;
};

struct PartitionRules {
  std::string name;
  std::vector<std::string> hosts;
  bool is_default = false;
  bool is_exclusive = false;
  std::int64_t tier = 1;
  double job_factor = 1;
  Millis max_time = never;
  Millis default_time = never;
  std::string qos;                    // Empty if it has none.
  TresValues billing{0, 0, 1, 0, 0};  // What one of each costs for a second. Here memory is in GiB.
  bool operator==(const PartitionRules&) const = default;
};

struct QosRules {
  std::string name;
  double priority = 0;
  double usage_factor = 1;
  Millis max_wall = never;
  TresLimits total;
  TresLimits per_user;
  TresLimits per_account;
  bool operator==(const QosRules&) const = default;
};

// An account, or a user within an account.
struct AssociationRules {
  std::string account;
  std::optional<std::string> user;   // Unset for the account itself. The user of tasks that name none is "".
  std::string parent{root_account};  // Of an account.
  std::optional<double> shares = 1;  // Unset for "parent".
  std::optional<double> priority;
  std::optional<std::int64_t> max_jobs;
  TresLimits total;
  bool operator==(const AssociationRules&) const = default;
};

// A reservation, or some downtime. It ends before `end`.
struct HostPeriod {
  std::string name;
  Millis start{0};
  Millis end{0};
  std::vector<std::string> hosts;
  bool operator==(const HostPeriod&) const = default;
};

}  // namespace rackcast

#pragma once

#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <map>
#include <span>
#include <utility>
#include <vector>

#include "schedule/slurm/associations.hpp"

namespace rackcast {

// The limits on the jobs of one user in one account, QOS and partition.
struct MemberLimits {
  struct Cap {
    std::size_t counter;
    std::size_t tres;
    double most;
  };

  std::vector<std::size_t> counters;  // All that count these jobs, also those whose limit another one replaces.
  std::vector<Cap> caps;

  // Whether a job could start if no other ran.
  [[nodiscard]] bool allow_alone(const TresValues& amounts) const;
  // The amounts, with 0 for each that no cap looks at.
  [[nodiscard]] TresValues capped_part_of(const TresValues& amounts) const;
};

// Counts what the running jobs hold, once for each limit of a QOS or an association and each user or account under it.
class LimitCounters {
 public:
  // The associations must outlive it, and so must each QOS that it is given.
  explicit LimitCounters(std::span<const Association> associations) : associations_(associations) {}

  // `user` is the label of the user, which is the same in all accounts.
  [[nodiscard]] MemberLimits limits_of(std::size_t association, std::int32_t user, const QosRules& own,
                                       const QosRules& of_partition);

  [[nodiscard]] bool allow(const MemberLimits& limits, const TresValues& amounts) const;
  void add(const MemberLimits& limits, const TresValues& amounts);
  void remove(const MemberLimits& limits, const TresValues& amounts);

 private:
  [[nodiscard]] std::size_t counter_for(const void* limit, std::int64_t holder);
  void apply(MemberLimits& limits, const TresLimits& limit, std::int64_t holder,
             std::initializer_list<TresLimits> replacing);

  std::span<const Association> associations_;
  std::map<std::pair<const void*, std::int64_t>, std::size_t> counter_of_limit_;
  std::vector<TresValues> counters_;
};

}  // namespace rackcast

#pragma once

#include <cstddef>
#include <map>
#include <span>
#include <vector>

#include "base/ids.hpp"
#include "schedule/slurm/associations.hpp"

namespace rackcast {

// Keeps the decaying usage of each user, and turns it into the fair-share factor, from 0 to 1.
class FairShare {
 public:
  // The rules and the associations must outlive it.
  FairShare(const PriorityRules& rules, std::span<const Association> associations);

  // `start` lies ahead if the task waits for a host to boot.
  void begin_charging(TaskId task, std::size_t user, double cost_per_s, Millis start);
  void end_charging(TaskId task, Millis now);
  // Makes all refreshes from `first` to `last`, which are one `calcPeriod` apart. No task may start or end between
  // them.
  void refresh(Millis first, Millis last);

  // As of the last refresh. The factors are worked out only when one is asked for.
  [[nodiscard]] double factor_of(std::size_t user) {
    if (are_factors_stale_) work_out_factors();
    return nodes_[user].factor;
  }

 private:
  // An account whose shares are "parent" is no one's parent here, since its children have taken its place.
  struct Node {
    std::size_t parent = 0;
    std::vector<std::size_t> children;  // Only users, and accounts with some user below them.
    double share = 0;                   // Of the shares of it and its siblings.
    double usage = 0;                   // At the last refresh.
    double ended_usage = 0;             // Of the tasks that have ended since.
    double level = 0;
    double factor = 0;
  };
  struct Charge {
    std::size_t user;
    double cost_per_s;
    Millis since;
  };
  // The progress of Fair Tree's walk.
  struct Ranking {
    std::size_t ranked = 0;
    std::vector<std::size_t> tied;  // The users that will share the next rank.
  };

  void work_out_factors();
  void apply_classic_formula();
  [[nodiscard]] double level_of(std::size_t node) const;
  void rank_users_below(std::vector<std::size_t> siblings, Ranking& ranking);

  const PriorityRules& rules_;
  std::span<const Association> associations_;
  std::vector<Node> nodes_;  // One for each association.
  std::size_t user_count_ = 0;
  std::map<TaskId, Charge> charges_;
  bool are_factors_stale_ = true;
};

}  // namespace rackcast

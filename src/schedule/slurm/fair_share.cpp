#include "schedule/slurm/fair_share.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <limits>
#include <numbers>
#include <utility>

namespace rackcast {

FairShare::FairShare(const PriorityRules& rules, std::span<const Association> associations)
    : rules_(rules), associations_(associations), nodes_(associations.size()) {
  std::vector<double> shares_below(nodes_.size());
  for (std::size_t index = 1; index < nodes_.size(); ++index) {
    const std::size_t parent = associations[index].parent;
    nodes_[index].parent = associations[parent].shares ? parent : nodes_[parent].parent;
    shares_below[nodes_[index].parent] += associations[index].shares.value_or(0);
  }
  for (std::size_t index = nodes_.size() - 1; index > 0; --index) {
    Node& node = nodes_[index];
    const double shares = associations[index].shares.value_or(0);
    node.share = shares > 0 ? shares / shares_below[node.parent] : 0;
    if (associations[index].is_user) ++user_count_;
    if (associations[index].is_user || !node.children.empty()) nodes_[node.parent].children.push_back(index);
  }
}

void FairShare::begin_charging(TaskId task, std::size_t user, double cost_per_s, Millis start) {
  charges_[task] = {user, cost_per_s, start};
}

void FairShare::end_charging(TaskId task, Millis now) {
  const Charge charge = charges_.extract(task).mapped();
  if (now > charge.since) nodes_[charge.user].ended_usage += charge.cost_per_s * in_seconds(now - charge.since);
}

// Each refresh multiplies all usage by d. Over k refreshes, the usage up to the first is multiplied by d^k, and a task
// that runs throughout adds the cost of one period times d + d^2 + ... + d^(k-1).
void FairShare::refresh(Millis first, Millis last) {
  const double later_refreshes = in_ms(last - first) / in_ms(rules_.calc_period);
  double kept = 1;
  double later_periods = later_refreshes;
  if (rules_.decay_half_life > Millis{0}) {
    const double log_d = -std::numbers::ln2 * in_ms(rules_.calc_period) / in_ms(rules_.decay_half_life);
    kept = std::exp((later_refreshes + 1) * log_d);
    later_periods = std::exp(log_d) * std::expm1(later_refreshes * log_d) / std::expm1(log_d);
  }
  for (Node& node : nodes_) node.usage = (node.usage + std::exchange(node.ended_usage, 0)) * kept;
  for (auto& [task, charge] : charges_) {
    if (charge.since >= last) continue;
    const double seconds = (in_seconds(first - charge.since) * kept) + (in_seconds(rules_.calc_period) * later_periods);
    nodes_[charge.user].usage += charge.cost_per_s * seconds;
    charge.since = last;
  }
  are_factors_stale_ = true;
}

void FairShare::work_out_factors() {
  are_factors_stale_ = false;
  for (std::size_t index = 0; index < nodes_.size(); ++index) {
    if (!associations_[index].is_user) nodes_[index].usage = 0;
  }
  for (std::size_t index = nodes_.size() - 1; index > 0; --index) {
    nodes_[nodes_[index].parent].usage += nodes_[index].usage;
  }
  if (rules_.fair_share == FairShareRule::classic) return apply_classic_formula();
  for (std::size_t index = 1; index < nodes_.size(); ++index) nodes_[index].level = level_of(index);
  Ranking ranking;
  rank_users_below(nodes_.front().children, ranking);
}

void FairShare::apply_classic_formula() {
  // For each node, its part of all shares, and its part of all usage with some of its siblings' usage added.
  std::vector<std::pair<double, double>> parts(nodes_.size());
  const double all_usage = nodes_.front().usage;
  for (std::size_t index = 0; index < nodes_.size(); ++index) {
    Node& node = nodes_[index];
    const double own_usage = all_usage > 0 ? node.usage / all_usage : 0;
    const auto [shares_above, usage_above] = parts[node.parent];
    auto& [shares, usage] = parts[index];
    if (index == 0) {
      parts[index] = {1, own_usage};
    } else if (!associations_[index].shares) {
      parts[index] = parts[node.parent];
    } else {
      shares = shares_above * node.share;
      usage = node.parent == 0 ? own_usage : own_usage + ((usage_above - own_usage) * node.share);
    }
    node.factor = shares > 0 ? std::exp2(-usage / shares / rules_.dampening) : 0;
  }
}

double FairShare::level_of(std::size_t node) const {
  constexpr double highest = std::numeric_limits<double>::infinity();
  const Node& own = nodes_[node];
  if (!associations_[node].shares) return highest;
  if (own.share == 0) return 0;
  return own.usage > 0 ? own.share / (own.usage / nodes_[own.parent].usage) : highest;
}

// Fair Tree lines up the users as a walk meets them that always takes the child of the highest level first. Users that
// tie with accounts wait in `tied` until the walk has reached the best users of those accounts, whose rank they share.
void FairShare::rank_users_below(std::vector<std::size_t> siblings, Ranking& ranking) {
  constexpr double tie_share = 1 - 1e-9;
  std::ranges::sort(siblings, std::greater{}, [&](std::size_t node) { return nodes_[node].level; });
  for (auto next = siblings.begin(); next != siblings.end();) {
    std::vector<std::size_t> pooled;
    for (const double least = nodes_[*next].level * tie_share; next != siblings.end() && nodes_[*next].level >= least;
         ++next) {
      if (associations_[*next].is_user) ranking.tied.push_back(*next);
      pooled.insert(pooled.end(), nodes_[*next].children.begin(), nodes_[*next].children.end());
    }
    rank_users_below(std::move(pooled), ranking);
    for (const std::size_t user : ranking.tied) {
      nodes_[user].factor = static_cast<double>(user_count_ - ranking.ranked) / static_cast<double>(user_count_);
    }
    ranking.ranked += ranking.tied.size();
    ranking.tied.clear();
  }
}

}  // namespace rackcast

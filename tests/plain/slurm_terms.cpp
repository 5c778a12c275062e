#include "plain/slurm_terms.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <limits>

#include "base/text.hpp"
#include "model/host_names.hpp"
#include "plain/world.hpp"

namespace rackcast::testing::plain {
namespace {

std::string text_of_label(std::int32_t code, const std::vector<std::string>& texts, const std::string& fallback = "") {
  return code == no_label ? fallback : texts[static_cast<std::size_t>(code)];
}

// Without a list, each cluster is a partition. The last one here has all hosts.
PartitionRules partition_named(const Scenario& scenario, const SlurmPolicy& policy, const std::string& name) {
  std::vector<PartitionRules> all = policy.partitions;
  PartitionRules whole;
  for (const HostEntry& entry : scenario.topology->entries) whole.hosts.push_back(entry.name);
  for (const Cluster& cluster : scenario.topology->clusters) {
    if (!policy.partitions.empty()) break;
    PartitionRules& own = all.emplace_back(cluster.partition);
    for (const HostEntry& entry : scenario.topology->entries) {
      if (entry.cluster == cluster.partition) own.hosts.push_back(entry.name);
    }
  }
  auto found = std::ranges::find(all, to_lower(name), &PartitionRules::name);
  if (found == all.end()) found = std::ranges::find(all, true, &PartitionRules::is_default);
  return found != all.end() ? *found : whole;
}

QosRules qos_called(const SlurmPolicy& policy, const std::string& name) {
  const auto found = std::ranges::find(policy.qos, name, &QosRules::name);
  return found != policy.qos.end() ? *found : QosRules{name};
}

bool could_hold(const Topology& topology, std::size_t host, const Task& task, const std::string& features) {
  const Hardware& hardware = topology.group_of(id_at<HostId>(host)).hardware;
  if (task.cpu_count > hardware.cpu.cores() || task.memory_mib > hardware.memory_mib ||
      task.gpu_count > hardware.gpu.devices || (task.profile.uses_gpu() && !has_usable_gpu(hardware))) {
    return false;
  }
  const auto is_there = [&](std::string_view name) {
    return std::ranges::contains(entry_of(topology, host).features, trim(name));
  };
  return features.empty() || std::ranges::any_of(split(features, '|'), [&](std::string_view alternative) {
           return std::ranges::all_of(split(alternative, '&'), is_there);
         });
}

using Counted = std::function<bool(const SlurmTerms&)>;

// The tree in which accounts with "parent" shares have given their place to their children.
class ShareTree {
 public:
  ShareTree(const SlurmPolicy& policy, const std::map<Member, double>& usage) : policy_(policy), usage_(usage) {
    for (const auto& [member, used] : usage) {
      if (member == root || (!member.second && !shares(member))) continue;
      std::vector<Member> line = line_of(policy, member);
      const Member& parent =
          *std::find_if(line.begin() + 1, line.end() - 1, [&](const Member& above) { return shares(above); });
      parents_[member] = parent;
      children_[parent].push_back(member);
    }
  }

  // The users below these siblings, best first, with those of one rank together.
  std::vector<std::vector<Member>> ranks(std::vector<Member> siblings) {
    std::vector<std::vector<Member>> found;
    while (!siblings.empty()) {
      const double best = level(std::ranges::max(siblings, {}, [&](const Member& one) { return level(one); }));
      std::vector<Member> users, pooled;
      std::erase_if(siblings, [&](const Member& one) {
        if (level(one) != best && (std::isinf(best) || best - level(one) > 1e-9 * best)) return false;
        if (one.second) users.push_back(one);
        std::ranges::copy(children_[one], std::back_inserter(pooled));
        return true;
      });
      std::vector<std::vector<Member>> below = ranks(pooled);
      if (below.empty() && !users.empty()) below.emplace_back();
      for (const Member& user : users) below.front().push_back(user);
      found.insert(found.end(), below.begin(), below.end());
    }
    return found;
  }

  // The part of all shares, and the effective usage.
  std::pair<double, double> classic(const Member& member) {
    const double own = usage_.at(root) > 0 ? usage_.at(member) / usage_.at(root) : 0;
    if (member == root) return {1, own};
    const auto [shares_above, usage_above] = classic(parents_[member]);
    if (!shares(member)) return {shares_above, usage_above};
    return {shares_above * share(member), parents_[member] == root ? own : own + (usage_above - own) * share(member)};
  }

  const std::vector<Member>& top() { return children_[root]; }

 private:
  [[nodiscard]] std::optional<double> shares(const Member& member) const { return rules_of(policy_, member).shares; }

  double share(const Member& member) {
    double sum = 0;
    for (const Member& sibling : children_[parents_[member]]) sum += shares(sibling).value_or(0);
    return sum > 0 ? shares(member).value_or(0) / sum : 0;
  }

  double level(const Member& member) {
    if (shares(member) == 0) return 0;
    if (!shares(member) || usage_.at(member) == 0) return std::numeric_limits<double>::infinity();
    return share(member) / (usage_.at(member) / usage_.at(parents_[member]));
  }

  inline static const Member root{"root", std::nullopt};
  const SlurmPolicy& policy_;
  const std::map<Member, double>& usage_;
  std::map<Member, Member> parents_;
  std::map<Member, std::vector<Member>> children_;
};

}  // namespace

Millis SlurmTerms::time_limit(const Task& task, double speedup) const {
  const Millis asked = task.time_limit != never ? divided(in_ms(task.time_limit), speedup) : partition.default_time;
  return std::min({asked, partition.max_time, partition_qos.max_wall != never ? partition_qos.max_wall : qos.max_wall});
}

Indices hosts_listed(const Topology& topology, const std::vector<std::string>& names) {
  Indices hosts;
  for (const std::string& name : names) {
    for (const HostRange range : hosts_named(name, topology.entries)) {
      for (std::size_t host = range.first; host < range.end(); ++host) hosts.push_back(host);
    }
  }
  std::ranges::sort(hosts);
  return hosts;
}

SlurmTerms slurm_terms_of(const Scenario& scenario, const Task& task) {
  const auto& policy = std::get<SlurmPolicy>(scenario.policy);
  const TaskSet& labels = *scenario.workload.tasks;
  const Topology& topology = *scenario.topology;
  SlurmTerms terms{.partition = partition_named(scenario, policy, text_of_label(task.partition, labels.partitions))};
  terms.pool = terms.partition_hosts = hosts_listed(topology, terms.partition.hosts);
  for (const HostPeriod& period : policy.reservations) {
    if (task.reservation == no_label || period.name != text_of_label(task.reservation, labels.reservations)) continue;
    if (period.end <= scenario.workload.own_time_zero() + task.submission) continue;
    if (terms.reservation == nullptr || period.start < terms.reservation->start) terms.reservation = &period;
  }
  if (terms.reservation != nullptr) {
    const Indices reserved = hosts_listed(topology, terms.reservation->hosts);
    std::erase_if(terms.pool, [&](std::size_t host) { return !std::ranges::contains(reserved, host); });
  }
  for (const std::size_t host : terms.pool) {
    if (could_hold(topology, host, task, text_of_label(task.features, labels.feature_requests)))
      terms.hosts.push_back(host);
  }
  terms.qos = qos_called(policy, text_of_label(task.qos, labels.qos_names, "normal"));
  terms.partition_qos = qos_called(policy, terms.partition.qos);
  terms.member = {text_of_label(task.account, labels.accounts, "root"), text_of_label(task.user, labels.users)};
  const double nodes = task.node_count;
  terms.amounts = {1, nodes, nodes * task.cpu_count, nodes * static_cast<double>(task.memory_mib),
                   nodes * task.gpu_count};
  return terms;
}

AssociationRules rules_of(const SlurmPolicy& policy, const Member& member) {
  for (const AssociationRules& entry : policy.associations) {
    if (entry.account == member.first && entry.user == member.second) return entry;
  }
  return {member.first, member.second};
}

std::vector<Member> line_of(const SlurmPolicy& policy, const Member& member) {
  std::vector<Member> line{member};
  if (member.second) line.emplace_back(member.first, std::nullopt);
  while (line.back().first != "root") line.emplace_back(rules_of(policy, line.back()).parent, std::nullopt);
  return line;
}

bool exceeds_a_limit(const SlurmPolicy& policy, const SlurmTerms& task, const std::vector<const SlurmTerms*>& running) {
  const auto exceeds = [&](std::optional<double> most, std::size_t tres, const Counted& is_counted) {
    if (!most) return false;
    double sum = task.amounts[tres];
    for (const SlurmTerms* other : running) sum += is_counted(*other) ? other->amounts[tres] : 0;
    return sum > *most;
  };
  const auto exceeds_qos = [&](const QosRules& qos, TresLimits QosRules::* scope, std::size_t tres) {
    return exceeds((qos.*scope)[tres], tres, [&](const SlurmTerms& other) {
      return (other.qos.name == qos.name || other.partition_qos.name == qos.name) &&
             (scope != &QosRules::per_user || other.member.second == task.member.second) &&
             (scope != &QosRules::per_account || other.member.first == task.member.first);
    });
  };
  for (std::size_t tres = 0; tres < tres_count; ++tres) {
    for (const auto scope : {&QosRules::total, &QosRules::per_user, &QosRules::per_account}) {
      if (exceeds_qos((task.partition_qos.*scope)[tres] ? task.partition_qos : task.qos, scope, tres)) return true;
    }
    if (task.qos.total[tres] || task.partition_qos.total[tres]) continue;
    for (const Member& above : line_of(policy, task.member)) {
      const auto is_below = [&](const SlurmTerms& other) {
        return std::ranges::contains(line_of(policy, other.member), above);
      };
      if (exceeds(rules_of(policy, above).total[tres], tres, is_below)) return true;
    }
  }
  for (const QosRules* qos : {&task.qos, &task.partition_qos}) {
    if (qos->per_user[0] || qos->per_account[0]) return false;
  }
  return exceeds(inherited(policy, task.member, &AssociationRules::max_jobs), 0,
                 [&](const SlurmTerms& other) { return other.member == task.member; });
}

std::map<Member, double> fair_share_factors(const SlurmPolicy& policy, const std::map<Member, double>& usage) {
  ShareTree tree(policy, usage);
  std::map<Member, double> factors;
  const auto users = static_cast<double>(
      std::ranges::count_if(usage, [](const auto& entry) { return entry.first.second.has_value(); }));
  for (const std::vector<Member>& rank : tree.ranks(tree.top())) {
    const auto better = static_cast<double>(factors.size());
    for (const Member& user : rank) factors[user] = (users - better) / users;
  }
  for (auto& [user, factor] : factors) {
    if (policy.priority.fair_share == FairShareRule::tree) break;
    const auto [shares, used] = tree.classic(user);
    factor = shares > 0 ? std::pow(2, -used / shares / policy.priority.dampening) : 0;
  }
  return factors;
}

}  // namespace rackcast::testing::plain

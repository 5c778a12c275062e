#include <algorithm>
#include <string>
#include <vector>

#include "base/text.hpp"
#include "plain/dice.hpp"
#include "plain/random_draft.hpp"

namespace rackcast::testing::plain {
namespace {

// Gives a draft the policy `slurm`, and so many more tasks that they queue.
class SlurmDrafter : Dice {
 public:
  SlurmDrafter(std::uint64_t seed, Breadth breadth) : Dice(~seed), draft_(random_draft(seed, breadth)) {
    if (chance(60)) join_clusters();
    for (DraftSite& drafted : draft_.sites) drafted.site.budget = {};
    draft_.for_each_host_entry([&](DraftHosts& hosts) {
      if (chance(60)) hosts.features.emplace_back("x");
      if (chance(50)) hosts.features.emplace_back("y");
      hosts.weight = pick({1, 1, 5, 0});
      counts_.push_back(static_cast<int>(hosts.count));
    });
    draft_.partitions = {"a", "B", "elsewhere"};
    draft_.label_texts = {.users = {"u0", "u1", "u2", "u3"},
                          .accounts = {"a0", "a1", "a2", "top"},
                          .qos_names = {"high", "part", "unlisted"},
                          .reservations = {"r0", "r1", "unlisted"},
                          .feature_requests = {"x", "x&y", "y | x", "z|y"},
                          .arrays = {"1", "2"}};
    crowd(breadth == Breadth::wide ? 1 : between(2, 4));
    draft_.settings.policy = policy();
  }

  [[nodiscard]] const Draft& draft() const { return draft_; }

 private:
  Millis length(int low, int high) { return between(low, high) * draft_.unit; }
  Millis date(int low, int high) { return draft_.settings.workload.time_zero + length(low, high); }
  Millis maybe_length(int percent) { return chance(percent) ? length(3, 25) : never; }
  double weight() { return pick({0.0, 0.0, 3.0, 1000.0, 7000.0}); }
  std::int32_t label(int percent, int count) { return chance(percent) ? between(0, count - 1) : no_label; }

  void join_clusters() {
    DraftCluster all{.partition = "a"};
    for (DraftSite& site : draft_.sites) {
      for (DraftCluster& cluster : site.clusters)
        all.hosts.insert(all.hosts.end(), cluster.hosts.begin(), cluster.hosts.end());
    }
    draft_.sites.resize(1);
    draft_.sites.front().clusters = {all};
  }

  void crowd(int copies) {
    const std::vector<DraftTask> originals = draft_.tasks;
    for (int copy = 1; copy < copies; ++copy) {
      for (DraftTask drafted : originals) {
        drafted.task.id = static_cast<std::int32_t>(draft_.tasks.size()) + 1;
        drafted.task.submission += length(0, 6);
        draft_.tasks.push_back(drafted);
      }
    }
    const int special_percent = pick({0, 15, 40});
    const int most_hosts = std::ranges::max(counts_);
    for (DraftTask& drafted : draft_.tasks) {
      Task& task = drafted.task;
      if (chance(45)) task.node_count = between(1, most_hosts);
      if (chance(60)) task.time_limit = std::max(one_ms, task.duration + length(-1, 8));
      if (chance(70)) task.recorded_wait = length(0, 9);
      task.partition = label(70, 3);
      task.user = label(90, 4);
      task.account = label(85, 4);
      task.qos = label(40, 3);
      task.reservation = label(special_percent, 3);
      task.features = label(special_percent, 4);
      task.array = label(special_percent, 2);
      if (chance(80)) task.array_limit = between(1, 2);
      if (chance(special_percent)) task.nice = pick({-500, 2, 500});
      if (chance(80)) task.priority = between(0, 3);
    }
  }

  std::vector<std::string> hosts(int percent) {
    std::vector<std::string> names;
    for (std::size_t entry = 0; entry < counts_.size(); ++entry) {
      if (!chance(percent)) continue;
      names.push_back(chance(70) ? fmt("e{}", entry) : fmt("e{}[0-{}]", entry, between(0, counts_[entry] - 1)));
    }
    return names;
  }

  TresLimits limits() {
    TresLimits drawn;
    if (!chance(limit_percent_)) return drawn;
    const double hosts = std::ranges::max(counts_);
    const TresValues usual{1, hosts, 3 * hosts, 400 * hosts, hosts};
    for (std::size_t tres = 0; tres < tres_count; ++tres) {
      if (chance(tres == 0 ? 60 : 20)) drawn[tres] = usual[tres] * between(1, 3);
    }
    return drawn;
  }

  PriorityRules priority() {
    PriorityRules rules{weight(), weight(), weight(), weight(), weight(), weight(), weight()};
    if (chance(25)) rules.weight_tres = {0, weight(), pick({-700.0, 900.0}), weight() / 100, weight()};
    if (chance(30)) rules = {.weight_age = weight(), .weight_fair_share = weight()};
    for (bool* flag : {&rules.scales_partition, &rules.scales_qos, &rules.scales_association, &rules.scales_tres}) {
      *flag = chance(80);
    }
    for (bool* flag : {&rules.favors_small, &rules.is_size_relative_to_time, &rules.bills_largest_tres}) {
      *flag = chance(25);
    }
    rules.max_age = length(4, 40);
    rules.decay_half_life = chance(25) ? Millis{0} : length(10, 40);
    rules.calc_period = length(2, 7);
    rules.fair_share = chance(60) ? FairShareRule::tree : FairShareRule::classic;
    rules.dampening = pick({1.0, 2.0});
    return rules;
  }

  std::vector<AssociationRules> associations() {
    std::vector<AssociationRules> listed;
    for (AssociationRules entry : std::vector<AssociationRules>{{"a0", {}, "top"},
                                                                {"a1", {}, "top"},
                                                                {"top"},
                                                                {"root"},
                                                                {"idle"},
                                                                {"a2", {}, "a1"},
                                                                {"a0", "u0"},
                                                                {"a0", "u1"},
                                                                {"a1", "u1"},
                                                                {"root", "u2"},
                                                                {"a2", "absent"}}) {
      if (chance(35)) continue;
      entry.shares = pick<std::optional<double>>({1, 1, 1, 2, 5, 0, std::nullopt});
      if (chance(25)) entry.priority = between(0, 9);
      if (chance(limit_percent_ / 2)) entry.max_jobs = between(1, 3);
      if (chance(40)) entry.total = limits();
      listed.push_back(entry);
    }
    return listed;
  }

  std::vector<HostPeriod> periods(int most) {
    std::vector<HostPeriod> listed;
    for (int count = chance(50) ? 0 : between(1, most); count > 0; --count) {
      const Millis start = date(-3, 40);
      listed.push_back({pick({"r0", "r0", "r1", ""}), start, start + length(0, 15), hosts(60)});
    }
    return listed;
  }

  SlurmPolicy policy() {
    limit_percent_ = pick({0, 25, 50});
    SlurmPolicy drawn{priority(), BackfillRules{length(1, 3), length(0, 60), pick({one_ms, length(1, 4)}),
                                                pick({500, 500, 500, 2, 5}), pick({0, 0, 0, 2}), pick({0, 0, 0, 3}),
                                                pick({0, 0, 0, 1})}};
    if (chance(15)) drawn.backfill.reset();
    for (const char* name : {"a", "b", "unused"}) {
      if (chance(25)) continue;
      drawn.partitions.push_back({name, hosts(85), drawn.partitions.empty() && chance(60), chance(25), pick({1, 1, 2}),
                                  pick({1.0, 3.0, 0.0}), maybe_length(25), maybe_length(25), pick({"", "", "part"})});
      if (chance(40)) drawn.partitions.back().billing = {0, pick({0.0, 2.0}), 1, 2.5, 3};
    }
    for (const char* name : {"normal", "high", "part"}) {
      if (chance(25)) continue;
      drawn.qos.push_back(
          {name, pick({0.0, 5.0, 10.0}), pick({1.0, 2.5, 0.0}), maybe_length(15), limits(), limits(), limits()});
    }
    if (chance(80)) drawn.associations = associations();
    drawn.reservations = periods(4);
    drawn.downtime = periods(3);
    if (chance(30)) drawn.replay_until = date(-1, 25);
    return drawn;
  }

  Draft draft_;
  std::vector<int> counts_;  // Of each host entry.
  int limit_percent_ = 0;
};

}  // namespace

Draft random_slurm_draft(std::uint64_t seed, Breadth breadth) { return SlurmDrafter(seed, breadth).draft(); }

}  // namespace rackcast::testing::plain

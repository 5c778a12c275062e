#include <algorithm>
#include <functional>
#include <optional>
#include <queue>
#include <utility>
#include <vector>

#include "schedule/batch/backlog.hpp"
#include "schedule/batch/discipline.hpp"
#include "schedule/batch/shadow.hpp"

// First come, first served and EASY backfilling under a power budget. A task fits in a cluster only if it has both
// hosts and power there. Hosts only become free as time goes on, but power may come and go, so the shadow time is found
// in two steps for each cluster: first when it has hosts for the head, and then when, from that time on, its site has
// power for the head's whole estimate. A later task may start if the head keeps both in one of the first clusters.
//
// For example, the head needs 2 hosts and 200 W for an hour. The hosts are free at 12:30, but from 13:00 to 14:00 the
// budget leaves only 100 W, so the shadow time is 14:00. A task that ends by then may take any hosts and power that are
// free. One that runs longer must leave the head 2 hosts at 14:00, and 200 W until one of the two ends.

namespace rackcast {
namespace {

class BudgetedQueue {
 public:
  // Only EASY has a shadow.
  BudgetedQueue(BatchState& state, SiteBudgets& budgets, ClusterList clusters, Shadow* shadow)
      : state_(state), free_hosts_(state.free_hosts()), budgets_(budgets), clusters_(clusters), shadow_(shadow) {}

  [[nodiscard]] bool is_empty() const { return order_.empty(); }

  void add(const QueuedTask& task) {
    order_.push(task.key);
    if (shadow_ == nullptr) return;
    std::optional<Nanowatts> least_claim;
    for (const std::uint32_t cluster : clusters_) {
      if (!could_hold(cluster, task)) continue;
      const Nanowatts claim = claim_in(cluster, task);
      least_claim = std::min(least_claim.value_or(claim), claim);
    }
    backlog_.add(task, static_cast<std::int64_t>(std::min<Nanowatts>(least_claim.value_or(0), INT64_MAX)));
  }

  void run(Millis now) {
    now_ = now;
    for (; !order_.empty(); order_.pop()) {
      if (!state_.is_queued(order_.top().task)) continue;
      head_ = state_.describe(order_.top().task);
      const std::span<const HostId> hosts = choose(head_);
      if (hosts.empty() && could_ever_fit(head_)) {
        if (shadow_ != nullptr) backfill();
        return;
      }
      if (shadow_ != nullptr) backlog_.remove(head_);
      if (hosts.empty()) {
        state_.reject_for_lack_of_power(head_.key.task);
      } else {
        start(head_, hosts);
      }
    }
  }

 private:
  // A cluster in which the head fits at the shadow time, with its claim there.
  struct Berth {
    std::uint32_t cluster;
    Nanowatts claim;
  };

  // The hosts that a cluster has free for a need.
  struct HostOffer {
    std::uint32_t cluster;
    Millis start;
    std::int64_t hosts_lost_to_head;
    std::int64_t same_hosts_up_to_mib;  // A task with more memory may be offered other hosts.
  };

  [[nodiscard]] bool could_hold(std::uint32_t cluster, const QueuedTask& task) const {
    return free_hosts_.fits_empty_topology(task.need, {&cluster, 1});
  }
  [[nodiscard]] bool has_hosts(std::uint32_t cluster, const Need& need) const {
    return free_hosts_.count(need, cluster, need.hosts) >= need.hosts;
  }
  [[nodiscard]] Nanowatts claim_in(std::uint32_t cluster, const QueuedTask& task) {
    return budgets_.claim_in(cluster, task.key.task, state_.is_exclusive());
  }
  [[nodiscard]] bool has_power_now(std::uint32_t cluster, Nanowatts claim, Millis end) {
    return budgets_.timeline_of(cluster).has_power(claim, now_, now_, end);
  }

  // The hosts that the task would take now, or none.
  [[nodiscard]] std::span<const HostId> choose(const QueuedTask& task) {
    const bool may_boot = free_hosts_.any_can_sleep();
    powered_.clear();
    for (const std::uint32_t cluster : clusters_) {
      if (!has_hosts(cluster, task.need)) continue;
      const Millis start = may_boot ? free_hosts_.start_on(free_hosts_.choose(task.need, {&cluster, 1}), now_) : now_;
      if (!has_power_now(cluster, claim_in(cluster, task), later_by(start, task.estimate))) continue;
      powered_.push_back(cluster);
      if (!may_boot) break;
    }
    return free_hosts_.choose(task.need, powered_);
  }

  [[nodiscard]] bool could_ever_fit(const QueuedTask& task) {
    return std::ranges::any_of(clusters_, [&](std::uint32_t cluster) {
      return could_hold(cluster, task) &&
             budgets_.timeline_of(cluster).last_chance(claim_in(cluster, task), task.estimate) >= now_;
    });
  }

  const BatchState::Placed::value_type& start(const QueuedTask& task, std::span<const HostId> hosts) {
    const BatchState::Placed::value_type& placement = state_.place(task, hosts);
    const std::uint32_t cluster = placement.second.cluster;
    budgets_.on_placed(task.key.task, cluster, claim_in(cluster, task), placement.first);
    return placement;
  }

  void backfill() {
    has_cast_shadow_ = false;
    offered_need_.reset();
    const auto may_start = [this](const Need& need, const Backlog::Bounds& bounds) {
      return any_may_start(need, bounds);
    };
    std::optional<QueueKey> key = head_.key;
    while ((key = backlog_.first(*key, free_hosts_.most_open_hosts(clusters_), may_start))) {
      const QueuedTask task = state_.describe(key->task);
      const std::span<const HostId> hosts = choose(task);
      if (hosts.empty()) continue;
      const HostOffer offer = offer_of(task.need, hosts);
      const Millis end = later_by(offer.start, task.estimate);
      if (delays_head(offer.cluster, offer.hosts_lost_to_head, claim_in(offer.cluster, task), end)) continue;
      backlog_.remove(task);
      const auto& [expected_end, placed] = start(task, hosts);
      if (shadow_time_ != never) shadow_->add(placed, expected_end);
      offered_need_.reset();
    }
  }

  // False if even the most modest task within the bounds could start in no cluster. It casts the shadow when it first
  // needs it, which most passes do not.
  [[nodiscard]] bool any_may_start(const Need& need, const Backlog::Bounds& bounds) {
    const auto has_power = [&](std::uint32_t cluster) {
      return has_power_now(cluster, bounds.least_claim_nw, later_by(now_, bounds.least_estimate));
    };
    if (std::ranges::none_of(clusters_, has_power)) return false;
    if (offered_need_ != need) make_offers(need);
    return std::ranges::any_of(offers_, [&](const HostOffer& offer) {
      const bool are_same_hosts = bounds.most_memory_mib <= offer.same_hosts_up_to_mib;
      const Millis end = later_by(are_same_hosts ? offer.start : now_, bounds.least_estimate);
      return has_power_now(offer.cluster, bounds.least_claim_nw, end) &&
             !delays_head(offer.cluster, are_same_hosts ? offer.hosts_lost_to_head : 0, bounds.least_claim_nw, end);
    });
  }

  void make_offers(const Need& need) {
    offered_need_ = need;
    offers_.clear();
    for (const std::uint32_t cluster : clusters_) {
      if (!has_hosts(cluster, need)) continue;
      if (!std::exchange(has_cast_shadow_, true)) cast_shadow();
      const FreeHosts::Pool& pool = free_hosts_.pool_of(cluster);
      const bool head_suits_all = pool.least.suits(head_.need);
      if (!free_hosts_.any_can_sleep() && free_hosts_.takes_whole_hosts(need, pool.most) && pool.least.suits(need) &&
          (head_suits_all || !pool.most.suits(head_.need))) {
        offers_.push_back({cluster, now_, head_suits_all ? need.hosts : 0, pool.least.total.memory_mib});
      } else {
        offers_.push_back(offer_of(need, free_hosts_.choose(need, {&cluster, 1})));
      }
    }
  }

  [[nodiscard]] HostOffer offer_of(const Need& need, std::span<const HostId> hosts) const {
    const auto free_mib = [&](HostId host) { return free_hosts_.unreserved(host).memory_mib; };
    return {.cluster = free_hosts_.block_of(hosts.front()).cluster,
            .start = free_hosts_.start_on(hosts, now_),
            .hosts_lost_to_head = shadow_time_ != never ? shadow_->hosts_lost_to(need, hosts) : 0,
            .same_hosts_up_to_mib = free_mib(std::ranges::min(hosts, {}, free_mib))};
  }

  // The first expected end or change of a budget at which the cluster has hosts for the head.
  [[nodiscard]] Millis first_with_hosts(std::uint32_t cluster) {
    if (!has_hosts(cluster, head_.need)) {
      shadow_->cast(head_.need, {&cluster, 1}, now_);
      return shadow_->time();
    }
    const Millis next_end = state_.placed().empty() ? never : std::max(state_.placed().begin()->first, now_ + one_ms);
    return std::min(next_end, budgets_.next_change(now_));
  }

  void cast_shadow() {
    shadow_time_ = never;
    berths_.clear();
    for (const std::uint32_t cluster : clusters_) {
      if (!could_hold(cluster, head_)) continue;
      const Nanowatts claim = claim_in(cluster, head_);
      const Millis time = budgets_.timeline_of(cluster).first_with_power(claim, head_.estimate, now_,
                                                                         first_with_hosts(cluster), shadow_time_);
      if (time == never) continue;
      if (std::exchange(shadow_time_, time) != time) berths_.clear();
      berths_.push_back({cluster, claim});
    }
    if (shadow_time_ != never) shadow_->cast_at(head_.need, clusters_, shadow_time_);
  }

  // Whether the head would no longer fit at the shadow time beside a task that starts now in this cluster.
  [[nodiscard]] bool delays_head(std::uint32_t cluster, std::int64_t hosts_lost, Nanowatts claim, Millis end) {
    if (end <= shadow_time_) return false;
    const Millis head_end = later_by(shadow_time_, head_.estimate);
    return std::ranges::none_of(berths_, [&](const Berth& berth) {
      ClaimTimeline& timeline = budgets_.timeline_of(berth.cluster);
      const bool is_same_site = &timeline == &budgets_.timeline_of(cluster);
      return shadow_->extra_hosts(berth.cluster) >= (berth.cluster == cluster ? hosts_lost : 0) &&
             timeline.has_power(berth.claim, now_, shadow_time_, head_end) &&
             (!is_same_site || timeline.has_power(berth.claim + claim, now_, shadow_time_, std::min(end, head_end)));
    });
  }

  BatchState& state_;
  FreeHosts& free_hosts_;
  SiteBudgets& budgets_;
  ClusterList clusters_;
  Shadow* shadow_;
  // A backfilled task stays in this heap until it comes to the top.
  std::priority_queue<QueueKey, std::vector<QueueKey>, std::greater<>> order_;
  Backlog backlog_;

  // These hold for one pass.
  Millis now_{0};
  QueuedTask head_{};
  bool has_cast_shadow_ = false;
  Millis shadow_time_ = never;
  std::vector<Berth> berths_;
  std::optional<Need> offered_need_;
  std::vector<HostOffer> offers_;
  std::vector<std::uint32_t> powered_;
};

class Budgeted final : public Discipline {
 public:
  Budgeted(BatchState& state, SiteBudgets& budgets, Backfill backfill) : budgets_(budgets) {
    if (backfill == Backfill::easy) shadow_.emplace(state);
    for (std::size_t queue = 0; queue < state.queues().size(); ++queue) {
      queues_.emplace_back(state, budgets, state.queues().clusters(queue), shadow_ ? &*shadow_ : nullptr);
    }
  }

  void on_queued(const QueuedTask& task) override { queues_[task.queue].add(task); }
  void on_left(const PlacedTask& task, Millis /*expected_end*/, Millis /*now*/) override {
    budgets_.on_left(task.task);
  }

  void run(Millis now) override {
    for (BudgetedQueue& queue : queues_) queue.run(now);
    wake_ = std::ranges::all_of(queues_, &BudgetedQueue::is_empty) ? never : budgets_.next_change(now);
  }

  [[nodiscard]] Millis next_wake() const override { return wake_; }

 private:
  SiteBudgets& budgets_;
  std::optional<Shadow> shadow_;
  std::vector<BudgetedQueue> queues_;
  Millis wake_ = never;
};

}  // namespace

std::unique_ptr<Discipline> make_budgeted(BatchState& state, SiteBudgets& budgets, Backfill backfill) {
  return std::make_unique<Budgeted>(state, budgets, backfill);
}

}  // namespace rackcast

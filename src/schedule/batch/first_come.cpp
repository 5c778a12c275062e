#include <algorithm>
#include <functional>
#include <queue>

#include "schedule/batch/backlog.hpp"
#include "schedule/batch/discipline.hpp"
#include "schedule/batch/shadow.hpp"

namespace rackcast {
namespace {

// One queue whose tasks start in order, without backfilling, or with greedy or EASY backfilling behind the head.
class FirstComeQueue {
 public:
  // Only EASY has a shadow. The queues of a policy run one after the other, and so share one shadow.
  FirstComeQueue(BatchState& state, ClusterList clusters, bool backfills, Shadow* shadow)
      : state_(state), free_hosts_(state.free_hosts()), clusters_(clusters), backfills_(backfills), shadow_(shadow) {}

  void add(const QueuedTask& task) {
    order_.push(task.key);
    if (backfills_) backlog_.add(task);
  }

  void run(Millis now) {
    for (; !order_.empty(); order_.pop()) {
      if (!state_.is_queued(order_.top().task)) continue;
      const QueuedTask head = state_.describe(order_.top().task);
      const std::span<const HostId> hosts = free_hosts_.choose(head.need, clusters_);
      if (hosts.empty()) {
        if (backfills_) shadow_ != nullptr ? backfill(head, now) : start_all_that_fit(head.key);
        return;
      }
      if (backfills_) backlog_.remove(head);
      state_.place(head, hosts);
    }
  }

 private:
  // The conditions under which a task behind the head could start now.
  struct Offer {
    Need need;
    bool fits = false;
    Millis longest_estimate = never;
    std::int64_t same_hosts_up_to_mib = INT64_MAX;  // A task with more memory may be offered other hosts.
  };

  void start_all_that_fit(QueueKey head) {
    for (std::optional<QueueKey> key = head; (key = backlog_.first_that_fits(*key, free_hosts_, clusters_));) {
      const QueuedTask task = state_.describe(key->task);
      backlog_.remove(task);
      state_.place(task, free_hosts_.choose(task.need, clusters_));
    }
  }

  void backfill(const QueuedTask& head, Millis now) {
    has_cast_shadow_ = false;
    std::optional<Offer> offer;
    const auto may_start = [&](const Need& need, const Backlog::Bounds& bounds) {
      if (!offer || offer->need != need) offer = offer_for(need, head.need, now);
      return offer->fits &&
             (bounds.least_estimate <= offer->longest_estimate || bounds.most_memory_mib > offer->same_hosts_up_to_mib);
    };
    std::optional<QueueKey> key = head.key;
    while ((key = backlog_.first(*key, free_hosts_.most_open_hosts(clusters_), may_start))) {
      const QueuedTask task = state_.describe(key->task);
      backlog_.remove(task);
      const auto& [expected_end, placed] = state_.place(task, free_hosts_.choose(task.need, clusters_));
      shadow_->add(placed, expected_end);
      offer.reset();
    }
  }

  [[nodiscard]] Offer offer_for(const Need& need, const Need& head, Millis now) {
    const std::optional<std::uint32_t> cluster = free_hosts_.first_cluster_for(need, clusters_);
    Offer offer{.need = need, .fits = cluster.has_value()};
    if (!offer.fits) return offer;
    if (!std::exchange(has_cast_shadow_, true)) shadow_->cast(head, clusters_, now);
    if (shadow_->time() == never) return offer;

    if (!free_hosts_.any_can_sleep()) {
      const std::int64_t up_to_mib = shadow_->delayed_up_to_mib(need, *cluster, *cluster == clusters_.back());
      if (up_to_mib != Shadow::not_delayed) {
        offer.longest_estimate = shadow_->time() - now;
        offer.same_hosts_up_to_mib = up_to_mib;
      }
      return offer;
    }
    const std::span<const HostId> hosts = free_hosts_.choose(need, clusters_);
    if (!shadow_->is_delayed_by(need, hosts)) return offer;
    offer.longest_estimate = shadow_->time() - free_hosts_.start_on(hosts, now);
    for (const HostId host : hosts) {
      offer.same_hosts_up_to_mib = std::min(offer.same_hosts_up_to_mib, free_hosts_.unreserved(host).memory_mib);
    }
    return offer;
  }

  BatchState& state_;
  FreeHosts& free_hosts_;
  ClusterList clusters_;
  bool backfills_;
  Shadow* shadow_;
  bool has_cast_shadow_ = false;  // Most passes need no shadow, since no other task fits either.
  // A backfilled task stays in this heap until it comes to the top.
  std::priority_queue<QueueKey, std::vector<QueueKey>, std::greater<>> order_;
  Backlog backlog_;
};

class FirstCome final : public Discipline {
 public:
  FirstCome(BatchState& state, Backfill backfill) {
    if (backfill == Backfill::easy) shadow_.emplace(state);
    for (std::size_t queue = 0; queue < state.queues().size(); ++queue) {
      queues_.emplace_back(state, state.queues().clusters(queue), backfill != Backfill::none,
                           shadow_ ? &*shadow_ : nullptr);
    }
  }

  void on_queued(const QueuedTask& task) override { queues_[task.queue].add(task); }

  void run(Millis now) override {
    for (FirstComeQueue& queue : queues_) queue.run(now);
  }

 private:
  std::optional<Shadow> shadow_;
  std::vector<FirstComeQueue> queues_;
};

}  // namespace

std::unique_ptr<Discipline> make_first_come(BatchState& state, Backfill backfill) {
  if (SiteBudgets* budgets = state.budgets()) return make_budgeted(state, *budgets, backfill);
  return std::make_unique<FirstCome>(state, backfill);
}

}  // namespace rackcast

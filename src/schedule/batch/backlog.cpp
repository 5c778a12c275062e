#include "schedule/batch/backlog.hpp"

#include <algorithm>
#include <tuple>

#include "base/error.hpp"
#include "base/random.hpp"

namespace rackcast {

void Backlog::add(const QueuedTask& task, std::int64_t least_claim_nw) {
  if (unused_.empty()) {
    unused_.push_back(static_cast<Link>(nodes_.size()));
    nodes_.emplace_back();
  }
  const Link added = unused_.back();
  unused_.pop_back();
  const Bounds own{task.estimate, task.need.per_host.memory_mib, task.need.per_host.memory_mib, least_claim_nw};
  nodes_[added] = {.key = task.key, .own = own, .all = own, .priority = SplitMix64(index_of(task.key.task))()};
  const auto lane = lane_of(task.need);
  lane->root = insert(lane->root, added);
}

void Backlog::remove(const QueuedTask& task) {
  const auto lane = lane_of(task.need);
  lane->root = erase(lane->root, task.key);
  if (lane->root == none) lanes_.erase(lane);
}

std::optional<QueueKey> Backlog::first_that_fits(QueueKey after, const FreeHosts& free_hosts,
                                                 ClusterList clusters) const {
  if (lanes_.empty()) return std::nullopt;
  return first(after, free_hosts.most_open_hosts(clusters), [&](const Need& need, const Bounds& /*bounds*/) {
    return free_hosts.first_cluster_for(need, clusters).has_value();
  });
}

std::vector<Backlog::Lane>::iterator Backlog::lane_of(Need need) {
  need.per_host.memory_mib = 0;
  const auto order_of = [](const Need& of_lane) {
    return std::tuple(of_lane.hosts, of_lane.per_host.cores, of_lane.per_host.gpus, of_lane.needs_working_gpu);
  };
  const auto lane = std::ranges::lower_bound(lanes_, order_of(need), {},
                                             [&](const Lane& other) { return order_of(other.shared_need); });
  return lane != lanes_.end() && lane->shared_need == need ? lane : lanes_.insert(lane, {.shared_need = need});
}

Backlog::Link Backlog::with_bounds(Link link) {
  Node& node = nodes_[link];
  node.all = node.own;
  for (const Link child : {node.earlier, node.later}) {
    if (child == none) continue;
    const Bounds& below = nodes_[child].all;
    node.all = {std::min(node.all.least_estimate, below.least_estimate),
                std::min(node.all.least_memory_mib, below.least_memory_mib),
                std::max(node.all.most_memory_mib, below.most_memory_mib),
                std::min(node.all.least_claim_nw, below.least_claim_nw)};
  }
  return link;
}

Backlog::Link Backlog::insert(Link root, Link added) {
  if (root == none) return added;
  const bool goes_earlier = nodes_[added].key < nodes_[root].key;
  Link& child = goes_earlier ? nodes_[root].earlier : nodes_[root].later;
  child = insert(child, added);
  if (nodes_[child].priority <= nodes_[root].priority) return with_bounds(root);
  const Link risen = child;
  Link& inner = goes_earlier ? nodes_[risen].later : nodes_[risen].earlier;
  child = inner;
  inner = with_bounds(root);
  return with_bounds(risen);
}

Backlog::Link Backlog::erase(Link root, QueueKey key) {
  invariant(root != none, "a task leaves the backlog that it joined");
  Node& node = nodes_[root];
  if (node.key == key) {
    unused_.push_back(root);
    return merge(node.earlier, node.later);
  }
  Link& child = key < node.key ? node.earlier : node.later;
  child = erase(child, key);
  return with_bounds(root);
}

Backlog::Link Backlog::merge(Link earlier, Link later) {
  if (earlier == none) return later;
  if (later == none) return earlier;
  if (nodes_[earlier].priority > nodes_[later].priority) {
    nodes_[earlier].later = merge(nodes_[earlier].later, later);
    return with_bounds(earlier);
  }
  nodes_[later].earlier = merge(earlier, nodes_[later].earlier);
  return with_bounds(later);
}

}  // namespace rackcast

#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "schedule/batch/discipline.hpp"

// Backfilling looks for the first task in the queue that can start without delaying the head. In a long queue nearly
// all tasks cannot, and looking at each in every pass would take quadratic time. The backlog lets the search rule out
// many tasks at once. Tasks that differ only in memory and estimate form a *lane*: a search tree in queue order (a
// treap), in which each node knows the least estimate and the range of memory of all tasks below it. If even the most
// modest task that those bounds allow could not start, the search skips the whole subtree.
//
// For example, 4 hosts are free for the next hour. The lanes of tasks with more than 4 hosts are not looked at. In the
// lane of tasks with 2 hosts, a subtree whose least estimate is 3 hours is skipped in one step, whatever its size. The
// answer is the earliest in the queue of the first matches of all lanes.

namespace rackcast {

// The tasks of one queue, arranged for backfilling.
class Backlog {
 public:
  struct Bounds {
    Millis least_estimate;
    std::int64_t least_memory_mib;
    std::int64_t most_memory_mib;
    std::int64_t least_claim_nw;  // Of power, under a budget.
  };

  void add(const QueuedTask& task, std::int64_t least_claim_nw = 0);
  void remove(const QueuedTask& task);

  // The first task behind `after` that may start, of those with at most `most_hosts` hosts.
  // `may_start(need, bounds)` judges many tasks at once: `need` has their least memory. It may return false
  // only if none of them can start. Unless it is exact for one task, the caller must judge the task that is found.
  template <class MayStart>
  [[nodiscard]] std::optional<QueueKey> first(QueueKey after, std::int64_t most_hosts,
                                              const MayStart& may_start) const {
    QueueKey best = after_all_keys;
    for (const Lane& lane : lanes_) {
      if (lane.shared_need.hosts > most_hosts) break;
      search(lane.root, after, best, [&](const Bounds& bounds) {
        Need need = lane.shared_need;
        need.per_host.memory_mib = bounds.least_memory_mib;
        return may_start(need, bounds);
      });
    }
    return best == after_all_keys ? std::nullopt : std::optional(best);
  }

  // The first task behind `after` for which these clusters have room now.
  [[nodiscard]] std::optional<QueueKey> first_that_fits(QueueKey after, const FreeHosts& free_hosts,
                                                        ClusterList clusters) const;

 private:
  using Link = std::uint32_t;
  static constexpr Link none = UINT32_MAX;

  struct Node {
    QueueKey key;
    Bounds own;
    Bounds all;  // The bounds of the node together with its descendants.
    std::uint64_t priority = 0;
    Link earlier = none;
    Link later = none;
  };
  struct Lane {
    Need shared_need;  // What all its tasks need, with the memory left at 0.
    Link root = none;
  };

  // Lowers `best` to the key of the first match between `after` and `best`, if there is one.
  template <class Matches>
  void search(Link link, QueueKey after, QueueKey& best, const Matches& matches) const {
    for (; link != none && matches(nodes_[link].all); link = nodes_[link].later) {
      const Node& node = nodes_[link];
      if (node.key <= after) continue;
      search(node.earlier, after, best, matches);
      if (node.key >= best) return;
      if (matches(node.own)) {
        best = node.key;
        return;
      }
    }
  }

  [[nodiscard]] std::vector<Lane>::iterator lane_of(Need need);
  Link with_bounds(Link link);
  [[nodiscard]] Link insert(Link root, Link added);
  [[nodiscard]] Link erase(Link root, QueueKey key);
  [[nodiscard]] Link merge(Link earlier, Link later);

  std::vector<Lane> lanes_;  // The lanes that have tasks, by rising number of hosts.
  std::vector<Node> nodes_;
  std::vector<Link> unused_;
};

}  // namespace rackcast

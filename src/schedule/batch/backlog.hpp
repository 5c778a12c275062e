#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "schedule/batch/discipline.hpp"

namespace rackcast {

// The tasks of one queue, arranged so that backfilling need not look at those that cannot start. Tasks that
// differ only in memory and estimate form a lane: a search tree in queue order (a treap), in which each node
// knows the bounds of all tasks below it.
class Backlog {
 public:
  struct Bounds {
    Millis least_estimate;
    std::int64_t least_memory_mib;
    std::int64_t most_memory_mib;
  };

  void add(const QueuedTask& task);
  void remove(const QueuedTask& task);

  // The first task behind `after` that may start, of those with at most `most_hosts` hosts.
  // `may_start(need, bounds)` judges many tasks at once: `need` has their least memory. It may return false
  // only if none of them can start, and must be exact for one task.
  template <class MayStart>
  [[nodiscard]] std::optional<Turn> first(Turn after, std::int64_t most_hosts, const MayStart& may_start) const {
    constexpr Turn last{never, {}};
    Turn best = last;
    for (const Lane& lane : lanes_) {
      if (lane.shape.hosts > most_hosts) break;
      search(lane.root, after, best, [&](const Bounds& bounds) {
        Need need = lane.shape;
        need.per_host.memory_mib = bounds.least_memory_mib;
        return may_start(need, bounds);
      });
    }
    return best == last ? std::nullopt : std::optional(best);
  }

 private:
  using Link = std::uint32_t;
  static constexpr Link none = UINT32_MAX;

  struct Node {
    Turn turn;
    Bounds own;
    Bounds all;  // With its descendants.
    std::uint64_t priority = 0;
    Link earlier = none;
    Link later = none;
  };
  struct Lane {
    Need shape;  // Without memory.
    Link root = none;
  };

  // Lowers `best` to the first match between `after` and it, if there is one.
  template <class Matches>
  void search(Link link, Turn after, Turn& best, const Matches& matches) const {
    for (; link != none && matches(nodes_[link].all); link = nodes_[link].later) {
      const Node& node = nodes_[link];
      if (node.turn <= after) continue;
      search(node.earlier, after, best, matches);
      if (node.turn >= best) return;
      if (matches(node.own)) {
        best = node.turn;
        return;
      }
    }
  }

  [[nodiscard]] std::vector<Lane>::iterator lane_of(Need need);
  Link with_bounds(Link link);
  [[nodiscard]] Link insert(Link root, Link added);
  [[nodiscard]] Link erase(Link root, Turn turn);
  [[nodiscard]] Link merge(Link earlier, Link later);

  std::vector<Lane> lanes_;  // Those that have tasks, the narrowest first.
  std::vector<Node> nodes_;
  std::vector<Link> unused_;
};

}  // namespace rackcast

#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <vector>

#include "base/ids.hpp"
#include "schedule/filter/eligibility.hpp"

namespace rackcast {

// Lower ranks first: by power state, then by score from the highest, then in host order.
struct Rank {
  PowerState power = PowerState::on;
  double score = 0;
  HostId host{};

  [[nodiscard]] bool operator<(const Rank& other) const {
    if (power != other.power) return power < other.power;
    return score != other.score ? score > other.score : host < other.host;
  }
};

// The hosts that have room, in order of rank. Each zone is a treap whose nodes know the most room in their subtree,
// so a search skips all that cannot hold the task.
class HostIndex {
 public:
  HostIndex(std::size_t hosts, std::size_t zones);

  // A host always has the same zone.
  void update(std::uint32_t zone, const Rank& rank, const Resources& room);

  // False only if no host of any zone has the room, as at the end of most passes through a long queue.
  [[nodiscard]] bool may_have_room(const Resources& wanted) const {
    return std::ranges::any_of(roots_, [&](Link root) { return nodes_[root].most_below.holds(wanted); });
  }
  // Calls `visit(host)` for each host of the zone that has the room, in order of rank, until it returns false.
  template <class Visit>
  void for_each_with_room(std::uint32_t zone, const Resources& wanted, const Visit& visit) const {
    visit_subtree(roots_[zone], wanted, visit);
  }
  // The first of those hosts, or the first that ranks behind `after`.
  [[nodiscard]] std::optional<Rank> first_with_room(std::uint32_t zone, const Resources& wanted,
                                                    const Rank* after = nullptr) const {
    const Link link = first_in(roots_[zone], wanted, after);
    return link == no_node ? std::nullopt : std::optional(nodes_[link].rank);
  }

 private:
  using Link = std::uint32_t;
  static constexpr Link no_node = 0;

  struct Node {
    Rank rank;
    Resources room = no_room;
    Resources most_below = no_room;  // The most room in its subtree, its own included.
    Link left = no_node;
    Link right = no_node;
    std::uint32_t priority = 0;
  };

  template <class Visit>
  bool visit_subtree(Link link, const Resources& wanted, const Visit& visit) const {
    for (; nodes_[link].most_below.holds(wanted); link = nodes_[link].right) {
      const Node& node = nodes_[link];
      if (!visit_subtree(node.left, wanted, visit)) return false;
      if (node.room.holds(wanted) && !visit(node.rank.host)) return false;
    }
    return true;
  }

  [[nodiscard]] Link first_in(Link link, const Resources& wanted, const Rank* after) const;
  void refresh(Node& node);
  void insert(Link& subtree, Link link);
  void erase(Link& subtree, Link link);
  void split(Link subtree, const Rank& rank, Link& before, Link& after);
  Link merge(Link before, Link after);

  std::vector<Node> nodes_;  // The node of host i is at i + 1. Node 0 has no room, and ends every branch.
  std::vector<Link> roots_;  // By zone.
};

}  // namespace rackcast

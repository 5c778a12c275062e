#pragma once

#include <cstdint>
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

// The hosts that have room, in order of rank. It is a treap whose nodes know the most room in their subtree,
// so a search skips all that cannot hold the task.
class HostIndex {
 public:
  explicit HostIndex(std::size_t hosts);

  void update(const Rank& rank, const Room& room);

  // Calls `visit(host)` for each host whose room holds the task, in order of rank, until it returns false.
  template <class Visit>
  void for_each_with_room(const Task& task, const Visit& visit) const {
    visit_subtree(root_, task, visit);
  }

 private:
  using Link = std::uint32_t;
  static constexpr Link no_node = 0;

  struct Node {
    Rank rank;
    Room room;
    Room most_below;  // The most room in its subtree, its own included.
    Link left = no_node;
    Link right = no_node;
    std::uint32_t priority = 0;
  };

  template <class Visit>
  bool visit_subtree(Link link, const Task& task, const Visit& visit) const {
    for (; nodes_[link].most_below.holds(task); link = nodes_[link].right) {
      const Node& node = nodes_[link];
      if (!visit_subtree(node.left, task, visit)) return false;
      if (node.room.holds(task) && !visit(node.rank.host)) return false;
    }
    return true;
  }

  void refresh(Node& node);
  void insert(Link& subtree, Link link);
  void erase(Link& subtree, Link link);
  void split(Link subtree, const Rank& rank, Link& before, Link& after);
  Link merge(Link before, Link after);

  std::vector<Node> nodes_;  // The node of host i is at i + 1. Node 0 has no room, and ends every branch.
  Link root_ = no_node;
};

}  // namespace rackcast

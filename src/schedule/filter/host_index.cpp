#include "schedule/filter/host_index.hpp"

#include "base/random.hpp"

namespace rackcast {

HostIndex::HostIndex(std::size_t hosts, std::size_t zones) : nodes_(hosts + 1), roots_(zones, no_node) {
  SplitMix64 priorities(0);
  for (Node& node : nodes_) node.priority = static_cast<std::uint32_t>(priorities());
}

void HostIndex::update(std::uint32_t zone, const Rank& rank, const Resources& room) {
  const auto link = static_cast<Link>(index_of(rank.host) + 1);
  Node& node = nodes_[link];
  if (node.room == room && node.rank.score == rank.score && node.rank.power == rank.power) return;
  if (!node.room.has_negative_part()) erase(roots_[zone], link);
  node.rank = rank;
  node.room = room;
  if (!room.has_negative_part()) insert(roots_[zone], link);
}

HostIndex::Link HostIndex::first_in(Link link, const Resources& wanted, const Rank* after) const {
  for (; nodes_[link].most_below.holds(wanted); link = nodes_[link].right) {
    const Node& node = nodes_[link];
    if (after != nullptr && !(*after < node.rank)) continue;
    if (const Link before = first_in(node.left, wanted, after); before != no_node) return before;
    if (node.room.holds(wanted)) return link;
  }
  return no_node;
}

void HostIndex::refresh(Node& node) {
  node.most_below = most_of(node.room, most_of(nodes_[node.left].most_below, nodes_[node.right].most_below));
}

void HostIndex::insert(Link& subtree, Link link) {
  Node& node = nodes_[link];
  Link* place = &subtree;
  while (*place != no_node && nodes_[*place].priority >= node.priority) {
    Node& above = nodes_[*place];
    above.most_below = most_of(above.most_below, node.room);
    place = node.rank < above.rank ? &above.left : &above.right;
  }
  split(*place, node.rank, node.left, node.right);
  refresh(node);
  *place = link;
}

void HostIndex::erase(Link& subtree, Link link) {
  Node& top = nodes_[subtree];
  if (subtree == link) {
    subtree = merge(top.left, top.right);
    return;
  }
  erase(nodes_[link].rank < top.rank ? top.left : top.right, link);
  refresh(top);
}

void HostIndex::split(Link subtree, const Rank& rank, Link& before, Link& after) {
  if (subtree == no_node) {
    before = after = no_node;
    return;
  }
  Node& top = nodes_[subtree];
  if (top.rank < rank) {
    before = subtree;
    split(top.right, rank, top.right, after);
  } else {
    after = subtree;
    split(top.left, rank, before, top.left);
  }
  refresh(top);
}

HostIndex::Link HostIndex::merge(Link before, Link after) {
  if (before == no_node || after == no_node) return before == no_node ? after : before;
  const Link top = nodes_[before].priority >= nodes_[after].priority ? before : after;
  if (top == before) {
    nodes_[top].right = merge(nodes_[top].right, after);
  } else {
    nodes_[top].left = merge(before, nodes_[top].left);
  }
  refresh(nodes_[top]);
  return top;
}

}  // namespace rackcast

#pragma once

#include <boost/unordered/unordered_flat_map.hpp>
#include <compare>
#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "twin/site/conf_lines.hpp"
#include "twin/site/host_list.hpp"

namespace rackcast {

// What a node offers to jobs.
struct NodeKind {
  std::int64_t cores = 1;
  std::int64_t memory_mib = 1;
  std::int64_t gpus = 0;
  std::int64_t weight = 1;
  std::vector<std::string> features;  // Sorted.
  auto operator<=>(const NodeKind&) const = default;
};

// Nodes of one kind that are in the same partitions. They become one host entry of the topology.
struct NodeEntry {
  std::string name;  // That of the first node.
  std::int64_t count = 0;
  NodeKind kind;
};

// Some nodes, by their positions in the order of their definition. It is sorted, and has each node once.
using NodeSubset = std::vector<std::uint32_t>;

// The nodes of a slurm.conf, and its names for sets of them.
class SiteNodes {
 public:
  // Reads the lines `NodeName` and `NodeSet`. Unless the site `counts_memory`, no job ever waits for memory.
  SiteNodes(const std::vector<ConfLine>& lines, bool counts_memory, NameBudget& budget, NotModelled& not_modelled);

  [[nodiscard]] std::size_t size() const { return nodes_.size(); }

  // The nodes of a host list, which may name sets and `ALL`. `on_unknown` hears of every other name.
  [[nodiscard]] NodeSubset named_in(const SlurmValue& list, NameBudget& budget,
                                    const std::function<void(std::string_view)>& on_unknown) const;
  // The same for a list of slurm.conf, where an unknown name is refused.
  [[nodiscard]] NodeSubset named_in(const SlurmValue& list, NameBudget& budget) const;

  // Call this once, with the nodes of each partition, before the methods below.
  void form_entries(std::span<const NodeSubset> partitions);
  [[nodiscard]] const std::vector<NodeEntry>& entries() const { return entries_; }
  // As the `hosts` of a policy: ["n1", "gpu1[0-3,7]"].
  [[nodiscard]] Json hosts_json(const NodeSubset& nodes) const;

 private:
  struct Node {
    std::string name;
    std::uint32_t kind = 0;
    std::uint32_t entry = 0;
    std::uint32_t position = 0;  // Within its entry.
  };
  struct NameHash : std::hash<std::string_view> {
    using is_transparent = void;  // NOLINT(readability-identifier-naming): the name is the standard's.
  };

  void define(const SlurmValue& names, std::optional<std::uint32_t> kind);
  void define_set(const ConfLine& line, NameBudget& budget);

  std::vector<Node> nodes_;
  std::vector<NodeKind> kinds_;
  // A node with `State=FUTURE` has a name, which partitions may use, but no position.
  boost::unordered_flat_map<std::string, std::optional<std::uint32_t>, NameHash, std::equal_to<>> positions_;
  std::map<std::string, NodeSubset, std::less<>> sets_;
  std::vector<NodeEntry> entries_;
};

}  // namespace rackcast

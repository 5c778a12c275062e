#pragma once

#include <cstdint>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "config/schema/list_memo.hpp"
#include "model/topology.hpp"

namespace rackcast {

// Lets the topologies of a sweep share the work of building their hosts, and the result too if they differ in nothing
// but their sites. Any thread may use it.
class BuiltHosts {
 public:
  // The entries of one list of hosts, before their counts are multiplied out.
  struct List {
    std::vector<HostEntry> entries;  // Without their cluster and their hosts.
    std::vector<HostGroup> groups;   // One for each entry, also if its count is 0.
    std::vector<Asset> assets;
    std::uint32_t hosts = 0;
    bool has_price = false;  // Whether some entry has one, even an entry without hosts.
    bool operator==(const List&) const = default;
  };
  // One entry of `clusters`.
  struct Clusters {
    std::shared_ptr<const List> list;
    std::int64_t copies;
    std::string name;
    bool operator==(const Clusters& other) const {
      return copies == other.copies && name == other.name && (list == other.list || *list == *other.list);
    }
  };

  [[nodiscard]] ListMemo<List>& lists() { return lists_; }
  // Sets the groups, the entries and the host names of a topology that has these clusters.
  void multiply_out(const std::vector<Clusters>& clusters, Topology& topology);

 private:
  ListMemo<List> lists_;
  std::mutex mutex_;
  // The latest result. Scenarios are built in their order, so the next one is the likeliest to have the same hosts.
  std::vector<Clusters> clusters_;
  SharedVector<HostGroup> groups_;
  SharedVector<HostEntry> entries_;
  SharedVector<std::string> names_;
};

}  // namespace rackcast

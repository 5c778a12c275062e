#pragma once

#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "config/build/trace_catalog.hpp"
#include "config/schema/findings.hpp"
#include "config/schema/list_memo.hpp"
#include "model/topology.hpp"

namespace rackcast {

struct HostSpeed {
  std::string host;  // The name of its entry.
  double mhz = 0;
  auto operator<=>(const HostSpeed&) const = default;
};

// What the checks need to know of some hosts.
struct HostFacts {
  double hosts = 0;
  double most_memory_mib = 0;
  // The entries with the lowest and the highest `coreSpeed` of those that have no `speedup`.
  std::optional<HostSpeed> slowest_plain_core;
  std::optional<HostSpeed> fastest_plain_core;
  std::optional<HostSpeed> weakest_gpu;  // A GPU's speed is that of all its cores together.
  bool has_power_saving = false;
  bool has_gpu_power_cap = false;
  std::set<PowerCurve> curves_in_use;

  // Takes in the hosts that come after these, whose clusters have so many copies.
  void add(const HostFacts& more, double copies);
  auto operator<=>(const HostFacts&) const = default;
};

// What the checks of a whole scenario need to know of its topology.
struct TopologyFacts : HostFacts {
  std::set<Signal> traced_signals;  // The signals for which some site has a trace.
  bool has_datacenters = false;
  bool has_budget = false;
  auto operator<=>(const TopologyFacts&) const = default;
};

struct InspectedHosts;  // What was found in one list of hosts.

// Checks verified settings against the limits, and warns of keys without effect. It multiplies nothing out.
// Empty if the topology is refused. `partitions` gets the clusters' names as written, borrowed from the settings.
[[nodiscard]] std::optional<TopologyFacts> inspect_topology(const Json& settings, const KeyPath& path,
                                                            const TraceCatalog& traces, bool has_spare_carbon,
                                                            std::vector<std::string_view>& partitions,
                                                            ListMemo<InspectedHosts>& inspected, Findings& findings);

}  // namespace rackcast

#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <set>
#include "config/build/trace_catalog.hpp"
#include "config/schema/findings.hpp"
#include "config/schema/list_memo.hpp"
#include "model/topology.hpp"

namespace rackcast {

// What the checks need to know of some hosts.
struct HostFacts {
  double hosts = 0;
  double most_memory_mib = 0;
  // The entry with the highest `coreSpeed` of those that have no `speedup`.
  std::string fastest_plain_host;
  double fastest_plain_core_mhz = 0;
  bool has_power_saving = false;
  bool has_gpus = false;
  bool has_gpu_power_cap = false;
  std::set<PowerCurve> curves_in_use;

  // Takes in the hosts that come after these, whose clusters have so many copies.
  void add(const HostFacts& more, double copies);
};

// What the checks of a whole scenario need to know of its topology.
struct TopologyFacts : HostFacts {
  std::set<Signal> traced_signals;  // The signals for which some site has a trace.
  bool has_datacenters = false;
  bool has_budget = false;
};

struct InspectedHosts;  // What was found in one list of hosts.

// Checks verified settings against the limits, and warns of keys without effect. It multiplies nothing out.
// Empty if the topology is refused. `partitions` gets the clusters' names as written, borrowed from the settings.
[[nodiscard]] std::optional<TopologyFacts> inspect_topology(const Json& settings, const KeyPath& path,
                                                            const TraceCatalog& traces, bool has_spare_carbon,
                                                            std::vector<std::string_view>& partitions,
                                                            ListMemo<InspectedHosts>& inspected, Findings& findings);

}  // namespace rackcast

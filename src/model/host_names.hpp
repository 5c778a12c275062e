#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "model/topology.hpp"

namespace rackcast {

// The hosts that a policy means by `text`, which is the name of a cluster or of a host entry as the topology writes it.
// Positions may follow: `fat[0-3,7]` stands for five of the hosts of `fat`, counted from 0 in topology order.
// Throws an InputError whose message goes on after the text, such as "which names no cluster or host entry".
[[nodiscard]] std::vector<HostRange> hosts_named(std::string_view text, std::span<const HostEntry> entries);

}  // namespace rackcast

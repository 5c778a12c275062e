#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "config/checks/checked_variants.hpp"

// A load is a task's demand in MHz, divided by the speed of its host. If the workload and the topology were written
// with different hardware in mind, every load is wrong, and the energy still looks plausible.
namespace rackcast {

struct SpeedDoubt {
  std::string_view topic;
  std::string complaint;  // The rest of a sentence that begins with the name of the topology.
};

// `name` gives the workload's name in quotes.
[[nodiscard]] std::vector<SpeedDoubt> doubts_about_speeds(const HostFacts& hosts, const WorkloadVariant& workload,
                                                          const std::function<std::string()>& name);

}  // namespace rackcast

#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "model/scenario.hpp"
#include "plain/world.hpp"

namespace rackcast::testing::plain {

struct DraftTask {
  Task task;  // Without its profile and name.
  std::vector<Step> steps;
  std::vector<std::int32_t> parent_ids;
};

struct DraftHosts {
  std::uint32_t count = 1;
  Hardware hardware;
  HostPower power;
  std::vector<std::string> features;
  std::int64_t weight = 1;
};

struct DraftCluster {
  std::string partition;
  std::vector<DraftHosts> hosts;
};

struct DraftSite {
  Site site;  // Without its names and hosts.
  std::vector<DraftCluster> clusters;
};

// A scenario in a form that is easy to write and to change. Hosts are named h0, h1..., their entries
// e0, e1..., and tasks after their ids.
struct Draft {
  std::vector<DraftSite> sites;
  std::optional<DemandCharge> demand_charge;
  std::vector<DraftTask> tasks;  // In any order.
  std::vector<std::string> partitions;
  TaskSet label_texts;       // Of the other labels.
  Millis unit = one_second;  // Most of its times are a few of these.
  Scenario settings;         // Without its topology and tasks.

  [[nodiscard]] Scenario build() const;
  // Kinds are given by their position in their enum.
  [[nodiscard]] std::string describe() const;
  void for_each_host_entry(const std::function<void(DraftHosts&)>& change);
};

// Takes away tasks, fragments, hosts and features for as long as the draft keeps its fault.
[[nodiscard]] Draft shrink(Draft draft, const std::function<bool(const Draft&)>& has_fault);

}  // namespace rackcast::testing::plain

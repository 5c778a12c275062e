#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "model/schedule_input.hpp"
#include "schedule/fleet.hpp"
#include "schedule/host_set.hpp"

namespace rackcast {

// Picks a job's hosts among those that it could take: in the first cluster that has enough, by least weight, and then
// in topology order. A list that it returns lasts until the next call.
class HostChoice {
 public:
  // The input and the fleet must outlive it.
  HostChoice(const ScheduleInput& input, const Fleet& fleet);

  [[nodiscard]] std::optional<std::uint32_t> first_cluster_with(const HostSet& hosts, std::int32_t count) const;
  [[nodiscard]] bool has_enough(const HostSet& hosts, std::int32_t count) const {
    return first_cluster_with(hosts, count).has_value();
  }
  // These two need enough hosts. A job that starts now takes hosts that are on before it wakes any.
  [[nodiscard]] std::span<const HostId> for_start(const HostSet& hosts, std::int32_t count);
  [[nodiscard]] std::span<const HostId> for_plan(const HostSet& hosts, std::int32_t count);

  [[nodiscard]] Millis longest_boot() const { return longest_boot_.value_or(Millis{0}); }

 private:
  struct Stretch {
    std::uint32_t cluster;
    std::int64_t weight;
    HostRange hosts;
  };

  void gather(const HostSet& hosts, std::int32_t count, std::optional<PowerState> power);

  std::span<const Cluster> clusters_;
  const Fleet& fleet_;
  std::vector<Stretch> stretches_;      // In the order of choice.
  std::optional<Millis> longest_boot_;  // Unset if no host ever sleeps.
  std::vector<HostId> chosen_;
};

}  // namespace rackcast

#include "schedule/slurm/host_choice.hpp"

#include <algorithm>
#include <tuple>
#include <utility>

namespace rackcast {

HostChoice::HostChoice(const ScheduleInput& input, const Fleet& fleet) : clusters_(input.clusters), fleet_(fleet) {
  for (const HostEntry& entry : (*input.policy_references).entries) {
    for (const HostRange range : entry.hosts) {
      stretches_.push_back({fleet[HostId{range.first}].cluster, entry.weight, range});
    }
  }
  std::ranges::sort(stretches_, {},
                    [](const Stretch& one) { return std::tuple(one.cluster, one.weight, one.hosts.first); });
  for (const ScheduleInput::Group& group : input.groups) {
    if (group.hardware.sleep) longest_boot_ = std::max(longest_boot(), group.hardware.sleep->boot);
  }
}

std::optional<std::uint32_t> HostChoice::first_cluster_with(const HostSet& hosts, std::int32_t count) const {
  for (std::uint32_t cluster = 0; cluster < clusters_.size(); ++cluster) {
    if (hosts.count(clusters_[cluster].hosts) >= count) return cluster;
  }
  return std::nullopt;
}

std::span<const HostId> HostChoice::for_start(const HostSet& hosts, std::int32_t count) {
  if (!longest_boot_) return for_plan(hosts, count);
  chosen_.clear();
  for (const PowerState power : {PowerState::on, PowerState::booting, PowerState::off}) gather(hosts, count, power);
  return chosen_;
}

std::span<const HostId> HostChoice::for_plan(const HostSet& hosts, std::int32_t count) {
  chosen_.clear();
  gather(hosts, count, std::nullopt);
  return chosen_;
}

void HostChoice::gather(const HostSet& hosts, std::int32_t count, std::optional<PowerState> power) {
  const auto wants_more = [&] { return std::cmp_less(chosen_.size(), count); };
  // A job of one node goes to a later cluster rather than boot a host.
  std::span<const Stretch> stretches = stretches_;
  if (count > 1) {
    stretches = std::ranges::equal_range(stretches_, first_cluster_with(hosts, count).value(), {}, &Stretch::cluster);
  }
  for (const Stretch& stretch : stretches) {
    if (!wants_more()) return;
    hosts.for_each(stretch.hosts, [&](HostId host) {
      if (!power || fleet_[host].power == power) chosen_.push_back(host);
      return wants_more();
    });
  }
}

}  // namespace rackcast

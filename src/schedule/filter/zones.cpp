#include "schedule/filter/zones.hpp"

#include <map>
#include <tuple>
#include <utility>

namespace rackcast {

Zones::Zones(const ScheduleInput& input, const Partitions& partitions, const Eligibility& eligibility) {
  std::map<std::tuple<std::int32_t, const Series*, Eligibility::Traits>, std::size_t> zones;
  std::map<std::tuple<std::size_t, std::int64_t, double, std::int64_t, std::int64_t, double>, std::size_t> kinds;
  std::map<std::pair<std::uint32_t, std::size_t>, std::size_t> stocks;
  for (const ScheduleInput::Group& group : input.groups) {
    const Hardware& hardware = group.hardware;
    const std::uint32_t site = input.clusters[group.cluster].site;
    const Series* trace = input.policy_traces.has_value() ? (*input.policy_traces).of_site[site].get() : nullptr;
    const auto [zone, is_new_zone] =
        zones.try_emplace({partitions.of_cluster(group.cluster), trace, eligibility.traits_of(hardware)}, zones.size());
    if (is_new_zone) samples_.push_back(&group);
    const auto [kind, is_new_kind] =
        kinds.try_emplace({zone->second, hardware.cpu.cores(), hardware.cpu.core_speed_mhz, hardware.memory_mib,
                           hardware.gpu.cores(), hardware.speedup.value_or(1)},
                          kinds.size());
    if (is_new_kind) zone_of_kind_.push_back(static_cast<std::uint32_t>(zone->second));
    kind_of_host_.resize(group.hosts.end(), static_cast<std::uint32_t>(kind->second));
    const auto [stock, is_new_stock] = stocks.try_emplace({group.cluster, kind->second}, stocks.size());
    if (is_new_stock) stocks_.push_back({&group});
    stocks_[stock->second].hosts += group.hosts.count;
  }
}

}  // namespace rackcast

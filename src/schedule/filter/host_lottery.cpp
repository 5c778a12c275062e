#include "schedule/filter/host_lottery.hpp"

#include <algorithm>
#include <bit>

namespace rackcast {

HostLottery::HostLottery(const Fleet& fleet, const Zones& zones, std::size_t clusters)
    : all_hosts_{0, static_cast<std::uint32_t>(fleet.size())},
      rooms_(fleet, clusters),
      of_zone_(zones.all().size(), HostSet(fleet.size())),
      in_state_(index_of(PowerState::off) + 1, HostSet(fleet.size())),
      eligible_(fleet.size()),
      doubtful_(fleet.size()),
      entrants_(fleet.size()) {
  for (std::uint32_t host = 0; host < all_hosts_.count; ++host)
    of_zone_[zones.zone_of(HostId{host})].flip(HostId{host});
}

void HostLottery::update(HostId host, PowerState power, const Resources& room) {
  rooms_.update(host, {.total = room});
  for (std::size_t state = 0; state < in_state_.size(); ++state) in_state_[state].set(host, state == index_of(power));
}

const HostSet& HostLottery::hosts_with_room(const Resources& wanted) {
  const Need need{.per_host = wanted};
  RoomIndex::Answer& answer = rooms_.answer_for(need);
  rooms_.refresh(answer, need);
  return answer.hosts();
}

const HostSet& HostLottery::entrants(const Resources& wanted, std::span<const std::uint32_t> zones) {
  // Every task may have a memory of its own, so the index is asked only about round sizes: the next below and the next
  // above, of four for each power of two. Only the hosts whose room lies between those two are looked at.
  const auto step_mib = std::max<std::int64_t>(
      1, static_cast<std::int64_t>(std::bit_floor(static_cast<std::uint64_t>(wanted.memory_mib)) / 4));
  const Resources below{wanted.cores, wanted.memory_mib / step_mib * step_mib, wanted.gpus};
  eligible_.clear();
  for (const std::uint32_t zone : zones) eligible_ |= of_zone_[zone];
  eligible_ &= hosts_with_room(below);
  if (below != wanted) {
    doubtful_ = eligible_;
    doubtful_ -= hosts_with_room({below.cores, below.memory_mib + step_mib, below.gpus});
    doubtful_.for_each(all_hosts_, [&](HostId host) {
      if (!rooms_.has_room(host, {.per_host = wanted})) eligible_.flip(host);
      return true;
    });
  }
  for (const HostSet& in_state : in_state_) {
    entrants_ = eligible_;
    entrants_ &= in_state;
    if (!entrants_.empty()) break;
  }
  return entrants_;
}

}  // namespace rackcast

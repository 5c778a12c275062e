#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "schedule/filter/zones.hpp"
#include "schedule/room_index.hpp"

namespace rackcast {

// The hosts among which a policy without weighers draws one. They are kept as sets of bits, so that a draw among
// thousands does not visit each of them.
class HostLottery {
 public:
  HostLottery(const Fleet& fleet, const Zones& zones, std::size_t clusters);

  void update(HostId host, PowerState power, const Resources& room);
  // The hosts of these zones that have room, and of those only the ones in the best power state. The set lasts until
  // the next call.
  [[nodiscard]] const HostSet& entrants(const Resources& wanted, std::span<const std::uint32_t> zones);

 private:
  [[nodiscard]] const HostSet& hosts_with_room(const Resources& wanted);

  HostRange all_hosts_;
  RoomIndex rooms_;
  std::vector<HostSet> of_zone_;
  std::vector<HostSet> in_state_;  // By power state.
  HostSet eligible_;
  HostSet doubtful_;
  HostSet entrants_;
};

}  // namespace rackcast

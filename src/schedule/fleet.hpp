#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <vector>

#include "base/error.hpp"
#include "base/ids.hpp"
#include "model/batch_rules.hpp"

namespace rackcast {

// The states are in the order in which placement prefers them.
enum class PowerState : std::uint8_t { on, booting, off };

struct HostStatus {
  const Hardware* hardware = nullptr;
  Resources reserved;  // Its GPUs are the sum of `gpu_count`.
  Millis on_at{0};     // When a booting host will be on.
  std::int32_t tasks = 0;
  std::uint32_t cluster = 0;
  PowerState power = PowerState::on;
  bool is_up = true;  // False during an outage.

  void reserve(const Task& task) {
    reserved = reserved + resources_of(task);
    ++tasks;
  }
  void release(const Task& task) {
    reserved = reserved - resources_of(task);
    --tasks;
    invariant(tasks >= 0 && !reserved.has_negative_part(), "a reservation is released once");
  }
};

// The one copy of the hosts' state. The engine changes it; policies read it.
class Fleet {
 public:
  explicit Fleet(const ScheduleInput& input) {
    hosts_.reserve(input.host_count());
    for (const ScheduleInput::Group& group : input.groups) {
      hosts_.resize(group.hosts.end(), HostStatus{.hardware = &group.hardware, .cluster = group.cluster});
    }
  }

  [[nodiscard]] std::size_t size() const { return hosts_.size(); }
  [[nodiscard]] const HostStatus& operator[](HostId host) const { return hosts_[index_of(host)]; }
  [[nodiscard]] HostStatus& operator[](HostId host) { return hosts_[index_of(host)]; }

  // An attempt goes at the least speedup of its hosts.
  [[nodiscard]] double speedup_of(std::span<const HostId> hosts) const {
    const auto speedup = [&](HostId host) { return (*this)[host].hardware->speedup.value_or(1); };
    return speedup(std::ranges::min(hosts, {}, speedup));
  }

 private:
  std::vector<HostStatus> hosts_;
};

}  // namespace rackcast

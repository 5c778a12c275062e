#pragma once

#include <algorithm>
#include <vector>

#include "base/event_queue.hpp"
#include "engine/schedule.hpp"
#include "schedule/fleet.hpp"
#include "schedule/policy.hpp"

namespace rackcast {

// The life cycle of hosts: reservations, outages, switching off and booting. It makes every change to the
// fleet, and tells the policy of each.
class HostLife {
 public:
  HostLife(Fleet& fleet, Schedule& schedule, Policy& policy);

  // Reserves room for the task, and boots the host if it is off. Returns when the host is on.
  Millis reserve(HostId host, const Task& task, Millis now);
  void release(HostId host, const Task& task, Millis now);
  void go_down(HostId host, Millis now) { set_mode(host, HostMode::down, now); }
  void come_back(HostId host, Millis now) { set_mode(host, HostMode::on, now); }

  void finish_boots(Millis now) {
    while (const auto host = boots_.take_due(now, IsBooting{fleet_})) set_mode(*host, HostMode::on, now);
  }
  void switch_off_idle(Millis now) {
    while (const auto host = switch_offs_.take_due(now, IsIdle{off_at_})) set_mode(*host, HostMode::off, now);
  }
  [[nodiscard]] Millis next_wake() {
    return std::min(boots_.next(IsBooting{fleet_}), switch_offs_.next(IsIdle{off_at_}));
  }
  [[nodiscard]] std::int32_t hosts_not_on() const { return hosts_not_on_; }

 private:
  struct IsBooting {
    const Fleet& fleet;
    bool operator()(Millis on_at, HostId host) const {
      return fleet[host].power == PowerState::booting && fleet[host].on_at == on_at;
    }
  };
  struct IsIdle {
    const std::vector<Millis>& off_times;
    bool operator()(Millis off_at, HostId host) const { return off_times[index_of(host)] == off_at; }
  };

  void set_mode(HostId host, HostMode mode, Millis now);
  // Most hosts never sleep. With this test behind a call, the benchmark tasks-100k takes 1% longer.
  void restart_idle_time(HostId host, Millis now) {
    if (fleet_[host].hardware->sleep) plan_switch_off(host, now);
  }
  void plan_switch_off(HostId host, Millis now);

  Fleet& fleet_;
  Schedule& schedule_;
  Policy& policy_;
  EventQueue<HostId> boots_;
  EventQueue<HostId> switch_offs_;
  std::vector<Millis> off_at_;  // When each host goes off if it stays empty.
  std::int32_t hosts_not_on_ = 0;
};

}  // namespace rackcast

#include "engine/host_life.hpp"

#include "base/error.hpp"

namespace rackcast {

HostLife::HostLife(Fleet& fleet, Schedule& schedule, Policy& policy)
    : fleet_(fleet), schedule_(schedule), policy_(policy), off_at_(fleet.size(), never) {
  for (std::size_t host = 0; host < fleet.size(); ++host) restart_idle_time(id_at<HostId>(host), Millis{0});
}

void HostLife::plan_switch_off(HostId host, Millis now) {
  const HostStatus& status = fleet_[host];
  const bool is_idle = status.tasks == 0 && status.is_up && status.power == PowerState::on;
  off_at_[index_of(host)] = is_idle ? later_by(now, status.hardware->sleep->idle) : never;
  switch_offs_.add(off_at_[index_of(host)], host);
}

void HostLife::set_mode(HostId host, HostMode mode, Millis now) {
  HostStatus& status = fleet_[host];
  const bool was_on = status.is_up && status.power == PowerState::on;
  hosts_not_on_ += (was_on ? 1 : 0) - (mode == HostMode::on ? 1 : 0);
  status.is_up = mode != HostMode::down;
  status.power = PowerState::on;
  if (mode == HostMode::booting) status.power = PowerState::booting;
  if (mode == HostMode::off) status.power = PowerState::off;
  schedule_.host_changes.push_back({now, host, mode});
  restart_idle_time(host, now);
  policy_.on_host_changed(host);
}

Millis HostLife::reserve(HostId host, const Task& task, Millis now) {
  HostStatus& status = fleet_[host];
  invariant(status.is_up, "no task is placed on a host that is down");
  status.reserve(task);
  if (status.power == PowerState::off) {
    ++schedule_.host_boots;
    status.on_at = later_by(now, status.hardware->sleep->boot);
    if (status.on_at > now) boots_.add(status.on_at, host);
    set_mode(host, status.on_at > now ? HostMode::booting : HostMode::on, now);
  } else {
    restart_idle_time(host, now);
    policy_.on_host_changed(host);
  }
  return status.power == PowerState::booting ? status.on_at : now;
}

void HostLife::release(HostId host, const Task& task, Millis now) {
  fleet_[host].release(task);
  restart_idle_time(host, now);
  policy_.on_host_changed(host);
}

}  // namespace rackcast

#include "replay/host_replay.hpp"

#include <algorithm>

#include "hosts/power_curve.hpp"
#include "hosts/sharing.hpp"

namespace rackcast {
namespace {

double idle_gpus_power_w(const HostGroup& group) {
  double power_w = 0;
  for (std::int32_t gpu = 0; gpu < group.hardware.gpu.devices; ++gpu) power_w += device_power_w(group.power.gpu, 0);
  return power_w;
}

}  // namespace

std::int64_t idle_power_nw(const HostGroup& group) {
  return to_nanowatts(device_power_w(group.power.cpu, 0) + idle_gpus_power_w(group));
}

HostReplay::HostReplay(const Setting& setting, HostId host, const HostGroup& group, Millis from)
    : setting_(&setting),
      group_(&group),
      host_(host),
      visits_(setting.rosters.visits(host)),
      coming_changes_(setting.rosters.changes(host)),
      next_roster_change_(from),
      gpus_(static_cast<std::size_t>(group.hardware.gpu.devices), {.power_w = device_power_w(group.power.gpu, 0)}),
      gpus_power_w_(idle_gpus_power_w(group)),
      power_nw_(idle_power_nw(group)),
      attribution_(setting.visit_shares, setting.topology.sites[setting.topology.clusters[group.cluster].site], group,
                   setting.time_zero) {}

void HostReplay::play(Millis until, Ledger& ledger) {
  while (true) {
    if (users_.size() == 1 && (gpus_.empty() || !users_[0].playback.uses_gpu())) {
      play_alone(std::min(until, next_roster_change_), ledger);
    }
    const Millis now = std::min(next_roster_change_, next_demand_change_);
    if (now >= until) return;
    if (now == next_roster_change_) change_roster(now);
    set_rates(now, ledger);
  }
}

// A task that has the CPU to itself gets what it may request, so its fragments are one loop over an array.
void HostReplay::play_alone(Millis until, Ledger& ledger) {
  User& user = users_[0];
  const PowerModel model = group_->power.cpu;
  const double capacity_mhz = group_->hardware.cpu.device_mhz();
  const double most_mhz = std::min(capacity_mhz, request_cap_mhz(group_->hardware.cpu, 1));
  const bool follows_task = setting_->follows_tasks;
  user.playback.play_fragments(until, [&](Millis now, double demand_mhz) {
    const double usage_mhz = std::min(demand_mhz, most_mhz);
    cpu_.set(now, demand_mhz, usage_mhz);
    if (follows_task) user.cpu.set(now, demand_mhz, usage_mhz);
    set_power(now, device_power_w(model, usage_mhz / capacity_mhz) + gpus_power_w_, ledger);
  });
  next_demand_change_ = user.next_change = user.playback.next_change();
}

inline void HostReplay::set_power(Millis now, double power_w, Ledger& ledger) {
  const std::int64_t power_nw = to_nanowatts(power_w);
  const std::int64_t change_nw = power_nw - std::exchange(power_nw_, power_nw);
  const Picojoules moment = Int128{change_nw} * now.count();
  moment_ += moment;
  ledger.add(now, change_nw, moment);
}

void HostReplay::change_roster(Millis now) {
  const Schedule& schedule = setting_->schedule;
  attribution_.settle(now, energy_until(now), guests_);
  for (; !coming_changes_.empty() && coming_changes_[0].time <= now; coming_changes_ = coming_changes_.subspan(1)) {
    change_mode(coming_changes_[0]);
  }
  next_roster_change_ = coming_changes_.empty() ? never : coming_changes_[0].time;

  std::erase_if(guests_, [&](const Guest& guest) {
    if (guest.ends_at <= now) leave(guest, now);
    return guest.ends_at <= now;
  });
  for (; visits_begun_ < visits_.size(); ++visits_begun_) {
    const Attempt& attempt = schedule.attempt(visits_[visits_begun_]);
    if (attempt.placed > now) {
      next_roster_change_ = std::min(next_roster_change_, attempt.placed);
      break;
    }
    if (attempt.ended <= now) continue;
    guests_.push_back({.visit = setting_->rosters.first_visit(host_) + visits_begun_,
                       .starts_at = attempt.started,
                       .ends_at = attempt.ended,
                       .cores = schedule.task(attempt.task).cpu_count});
  }
  for (Guest& guest : guests_) {
    if (guest.starts_at <= now) start(guest, now);
    next_roster_change_ = std::min({next_roster_change_, guest.starts_at, guest.ends_at});
  }
}

void HostReplay::change_mode(const HostChange& change) {
  if (mode_ != HostMode::on) downtime_ += change.time - mode_since_;
  mode_ = change.mode;
  mode_since_ = change.time;
  if (mode_ == HostMode::on) booted_ = change.time;
}

void HostReplay::start(Guest& guest, Millis now) {
  const Attempt& attempt = setting_->schedule.attempt(visits_[guest.visit - setting_->rosters.first_visit(host_)]);
  const Playback playback(setting_->schedule.plan_of(attempt), now);
  users_.insert(std::ranges::upper_bound(users_, guest.visit, {}, &User::visit),
                {playback, playback.next_change(), guest.visit, attempt.task, now});
  guest.starts_at = never;
}

void HostReplay::leave(const Guest& guest, Millis now) {
  const auto user = std::ranges::lower_bound(users_, guest.visit, {}, &User::visit);
  if (user == users_.end() || user->visit != guest.visit) return;
  if (setting_->follows_tasks) departed_.push_back(usage_of(*user, now, false));
  users_.erase(user);
}

void HostReplay::set_rates(Millis now, Ledger& ledger) {
  const DevicePool& pool = group_->hardware.cpu;
  next_demand_change_ = never;
  demands_mhz_.resize(users_.size());
  for (std::size_t index = 0; index < users_.size(); ++index) {
    User& user = users_[index];
    if (user.next_change == now) {
      user.playback.advance(now);
      user.next_change = user.playback.next_change();
    }
    next_demand_change_ = std::min(next_demand_change_, user.next_change);
    demands_mhz_[index] = user.playback.demand().cpu_mhz;
  }
  const PoolLoad load = load_of(pool, demands_mhz_);
  cpu_.set(now, load.demand_mhz, load.busy_mhz);
  if (setting_->follows_tasks) {
    supplies_mhz_.resize(users_.size());
    divide(pool, demands_mhz_, load, now, supplies_mhz_);
    for (std::size_t user = 0; user < users_.size(); ++user) {
      users_[user].cpu.set(now, demands_mhz_[user], supplies_mhz_[user]);
    }
    next_demand_change_ = std::min(next_demand_change_, next_turn(pool, load, users_.size(), now));
  }
  if (!gpus_.empty()) next_demand_change_ = std::min(next_demand_change_, set_gpu_rates(now));

  const HostPower& power = group_->power;
  double power_w = mode_ == HostMode::off ? power.off_w : power.boot_w;
  if (is_powered()) {
    power_w = device_power_w(power.cpu, load.busy_mhz / pool.device_mhz()) + gpus_power_w_;
  }
  set_power(now, power_w, ledger);
}

// Returns the next turn of the GPUs' users, if their supplies are followed.
Millis HostReplay::set_gpu_rates(Millis now) {
  const DevicePool& pool = group_->hardware.gpu;
  demands_mhz_.clear();
  for (const User& user : users_) {
    if (user.playback.uses_gpu()) demands_mhz_.push_back(user.playback.demand().gpu_mhz);
  }
  const PoolLoad load = load_of(pool, demands_mhz_);
  gpus_power_w_ = 0;
  for (std::size_t device = 0; device < gpus_.size(); ++device) {
    Gpu& gpu = gpus_[device];
    const double busy_mhz = part_on_device(pool, load.busy_mhz, device);
    gpu.meter.set(now, part_on_device(pool, load.demand_mhz, device), load.efficiency * busy_mhz);
    gpu.power_w = is_powered() ? device_power_w(group_->power.gpu, std::min(1.0, busy_mhz / pool.device_mhz())) : 0;
    gpus_power_w_ += gpu.power_w;
  }
  if (!setting_->follows_tasks) return never;
  supplies_mhz_.resize(demands_mhz_.size());
  divide(pool, demands_mhz_, load, now, supplies_mhz_);
  std::size_t next = 0;
  for (User& user : users_) {
    if (!user.playback.uses_gpu()) continue;
    user.gpu.set(now, demands_mhz_[next], supplies_mhz_[next]);
    ++next;
  }
  return next_turn(pool, load, demands_mhz_.size(), now);
}

TaskUsage HostReplay::usage_of(User& user, Millis now, bool still_runs) const {
  return {.next = nullptr,
          .hardware = &group_->hardware,
          .uptime = now - std::exchange(user.reported_until, now),
          .cpu = user.cpu.read(now),
          .gpu = user.gpu.read(now),
          .task = user.task,
          .still_runs = still_runs};
}

void HostReplay::report_tasks(Millis now, std::vector<TaskUsage>& usages) {
  usages.insert(usages.end(), departed_.begin(), departed_.end());
  departed_.clear();
  for (User& user : users_) usages.push_back(usage_of(user, now, true));
}

void HostReplay::fill_row(const Sample& sample, HostRow& row, GpuRow* gpus) {
  const Picojoules energy = energy_until(sample.time);
  const Millis downtime = downtime_ + (mode_ == HostMode::on ? Millis{0} : sample.time - mode_since_);
  row = {.time = sample.time,
         .span = sample.span,
         .cpu = cpu_.read(sample.time),
         .power_w = static_cast<double>(power_nw_) / 1e9,
         .energy_j = in_joules(energy - std::exchange(energy_at_sample_, energy)),
         .downtime = downtime - std::exchange(downtime_at_sample_, downtime),
         .booted = booted_,
         .group = group_,
         .gpus = gpus,
         .host = host_,
         .tasks = static_cast<std::int32_t>(guests_.size())};
  for (std::size_t device = 0; device < gpus_.size(); ++device) {
    gpus[device] = {gpus_[device].meter.read(sample.time), gpus_[device].power_w};
  }
  if (!sample.is_last) return;
  // Its rates are those from before the end, but its states are those after it.
  row.tasks = 0;
  for (const HostChange& change : coming_changes_) {
    if (change.mode == HostMode::on) row.booted = change.time;
  }
}

}  // namespace rackcast

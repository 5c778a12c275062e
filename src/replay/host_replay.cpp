#include "replay/host_replay.hpp"

#include <array>

#include "base/vector_code.hpp"
#include "hosts/power_curve.hpp"
#include "hosts/sharing.hpp"
#include "hosts/task_scans.hpp"
#include "model/prefetch.hpp"

namespace rackcast {
namespace {

double idle_gpus_power_w(const HostGroup& group) {
  double power_w = 0;
  for (std::int32_t gpu = 0; gpu < group.hardware.gpu.devices; ++gpu) power_w += device_power_w(group.power.gpu, 0);
  return power_w;
}

// The GPU work that an attempt demands from `now`, where `playback` stands, until it ends.
double gpu_work_mhz_ms(Playback playback, Millis now, Millis end) {
  Meter meter;
  meter.set(now, playback.demand().gpu_mhz, 0);
  for (now = playback.next_change(); now < end; now = playback.next_change()) {
    playback.advance(now);
    meter.set(now, playback.demand().gpu_mhz, 0);
  }
  return meter.missed_until(end);
}

// Does in vector code all of `to_nanowatts` but the last step, which AVX2 lacks. It works in place.
RACKCAST_ALSO_FOR_AVX2 std::span<const double> to_uncut_nanowatts(std::span<double> powers_w, double added_w) {
  for (double& power : powers_w) power = uncut_nanowatts(power + added_w);
  return powers_w;
}

void count_loss(HostLosses& losses, const TaskOnHost& on_host) {
  losses.failed += on_host.fails ? 1 : 0;
  losses.terminated += on_host.is_terminated ? 1 : 0;
}

}  // namespace

std::int64_t idle_power_nw(const HostGroup& group) {
  return to_nanowatts(device_power_w(group.power.cpu, 0) + idle_gpus_power_w(group));
}

HostReplay::HostReplay(const Setting& setting, HostId host, const HostGroup& group, Millis from, EndedVisits* ended)
    : setting_(&setting),
      group_(&group),
      host_(host),
      visits_(setting.attempts_by_host.visits(host)),
      coming_changes_(setting.attempts_by_host.changes(host)),
      next_occupancy_change_(from),
      gpus_(static_cast<std::size_t>(group.hardware.gpu.devices), {.power_w = device_power_w(group.power.gpu, 0)}),
      gpus_power_w_(idle_gpus_power_w(group)),
      power_nw_(idle_power_nw(group)),
      attribution_(ended, setting.topology.sites[setting.topology.clusters[group.cluster].site], group,
                   setting.time_zero) {}

void HostReplay::play(Millis until, PowerChanges& power_changes) {
  while (true) {
    if (running_.size() == 1 && (gpus_.empty() || !running_[0].playback.uses_gpu())) {
      play_alone(std::min(until, next_occupancy_change_), power_changes);
    }
    const Millis now = std::min(next_occupancy_change_, next_demand_change_);
    if (now >= until) return;
    if (now == next_occupancy_change_) change_occupancy(now);
    set_rates(now, power_changes);
  }
}

// A task that has the CPU to itself gets what it may request, so its fragments are played by short loops over an array.
void HostReplay::play_alone(Millis until, PowerChanges& power_changes) {
  if (next_changes_[0] >= until) return;
  RunningTask& running = running_[0];
  const double capacity_mhz = group_->hardware.cpu.device_mhz();
  const double most_mhz = std::min(capacity_mhz, request_cap_mhz(group_->hardware.cpu, 1));
  auto [fragment, origin, last_position] = running.playback.stretch(until);
  std::array<double, 128> block;
  while (fragment->end < last_position) {
    std::size_t count = 0;
    for (; count < block.size() && fragment[count].end < last_position; ++count) {
      block[count] = std::min(fragment[count + 1].cpu_mhz, most_mhz);
    }
    const std::span<const Fragment> played(fragment, count + 1);
    cpu_.follow(played, origin, most_mhz);
    if (setting_->follows_tasks) running_cpu_.follow(0, played, origin, most_mhz);
    usages_to_powers(group_->power.cpu, capacity_mhz, std::span(block).first(count));
    book_cpu_powers(std::span(block).first(count), fragment, origin, power_changes);
    fragment += count;
  }
  running.playback.skip_to(fragment);
  cpu_demands_mhz_[0] = running.playback.demand().cpu_mhz;
  next_demand_change_ = next_changes_[0] = running.playback.next_change();
}

inline void HostReplay::book(std::int64_t power_nw, Picojoules energy_offset, PowerChanges& power_changes) {
  energy_offset_ += energy_offset;
  power_changes.add(power_nw - std::exchange(power_nw_, power_nw), energy_offset);
}

// Each of the powers begins where the fragment of the same index ends.
inline void HostReplay::book_cpu_powers(std::span<double> powers_w, const Fragment* fragments, Millis origin,
                                        PowerChanges& power_changes) {
  const std::span<const double> powers_nw = to_uncut_nanowatts(powers_w, gpus_power_w_);
  for (std::size_t index = 0; index < powers_nw.size();) {
    const Millis next_breakpoint = power_changes.move_to(origin + fragments[index].end) - origin;
    std::int64_t power_nw = power_nw_;
    Picojoules energy_offset = 0;
    for (; index < powers_nw.size() && fragments[index].end < next_breakpoint; ++index) {
      const auto next_nw = static_cast<std::int64_t>(powers_nw[index]);
      energy_offset += Int128{next_nw - std::exchange(power_nw, next_nw)} * fragments[index].end.count();
    }
    book(power_nw, energy_offset + (Int128{power_nw - power_nw_} * origin.count()), power_changes);
  }
}

void HostReplay::change_occupancy(Millis now) {
  const Schedule& schedule = setting_->schedule;
  attribution_.settle(now, energy_until(now), tasks_on_host_);
  for (; !coming_changes_.empty() && coming_changes_[0].time <= now; coming_changes_ = coming_changes_.subspan(1)) {
    change_mode(coming_changes_[0]);
  }
  next_occupancy_change_ = coming_changes_.empty() ? never : coming_changes_[0].time;

  std::erase_if(tasks_on_host_, [&](const TaskOnHost& on_host) {
    if (on_host.ends_at <= now) leave(on_host, now);
    return on_host.ends_at <= now;
  });
  for (; visits_begun_ < visits_.size(); ++visits_begun_) {
    const Attempt& attempt = schedule.attempt(visits_[visits_begun_]);
    if (attempt.placed > now) {
      next_occupancy_change_ = std::min(next_occupancy_change_, attempt.placed);
      break;
    }
    if (attempt.ended <= now) continue;
    prefetch_coming_visits();
    tasks_on_host_.push_back({.visit = setting_->attempts_by_host.first_visit(host_) + visits_begun_,
                              .starts_at = attempt.started,
                              .ends_at = attempt.ended,
                              .task = attempt.task,
                              .cores = schedule.task(attempt.task).cpu_count,
                              .fails = attempt.outcome == Outcome::failed,
                              .is_terminated = schedule.terminates_task(attempt)});
  }
  for (TaskOnHost& on_host : tasks_on_host_) {
    if (on_host.starts_at <= now) start(on_host, now);
    next_occupancy_change_ = std::min({next_occupancy_change_, on_host.starts_at, on_host.ends_at});
  }
}

// A host's attempts, their tasks and their fragments all lie scattered in memory, and each is found through the one
// before. So each of three coming visits gets one step further along that chain. Without this the benchmark
// steam-grid takes 6% longer.
inline void HostReplay::prefetch_coming_visits() const {
  constexpr std::size_t visits_per_step = 2;
  if (visits_begun_ + (3 * visits_per_step) >= visits_.size()) return;
  const Schedule& schedule = setting_->schedule;
  const auto attempt = [&](std::size_t steps_ahead) -> const Attempt& {
    return schedule.attempt(visits_[visits_begun_ + (steps_ahead * visits_per_step)]);
  };
  __builtin_prefetch(&attempt(3).task);
  __builtin_prefetch(&attempt(3).outcome);
  prefetch_task(schedule.task(attempt(2).task));
  prefetch_fragments_at(schedule.task(attempt(1).task).profile, attempt(1).from);
}

void HostReplay::change_mode(const HostChange& change) {
  if (mode_ != HostMode::on) downtime_ += change.time - mode_since_;
  mode_ = change.mode;
  mode_since_ = change.time;
  if (mode_ == HostMode::on) booted_ = change.time;
}

void HostReplay::start(TaskOnHost& on_host, Millis now) {
  const Attempt& attempt =
      setting_->schedule.attempt(visits_[on_host.visit - setting_->attempts_by_host.first_visit(host_)]);
  const auto place = std::ranges::upper_bound(running_, on_host.visit, {}, &RunningTask::visit) - running_.begin();
  const Playback& playback =
      running_.emplace(running_.begin() + place, setting_->schedule, attempt, group_->hardware, on_host.visit, now)
          ->playback;
  next_changes_.insert(next_changes_.begin() + place, playback.next_change());
  cpu_demands_mhz_.insert(cpu_demands_mhz_.begin() + place, playback.demand().cpu_mhz);
  if (setting_->follows_tasks) running_cpu_.insert(static_cast<std::size_t>(place));
  if (playback.uses_gpu() && gpus_.empty() && setting_->totals_work) {
    homeless_gpu_mhz_ms_ += gpu_work_mhz_ms(playback, now, attempt.ended);
  }
  on_host.starts_at = never;
}

void HostReplay::leave(const TaskOnHost& on_host, Millis now) {
  count_loss(losses_since_sample_, on_host);
  attribution_.end_visit(on_host, host_);
  const auto running = std::ranges::lower_bound(running_, on_host.visit, {}, &RunningTask::visit);
  if (running == running_.end() || running->visit != on_host.visit) return;
  const auto place = running - running_.begin();
  if (setting_->follows_tasks) {
    report(static_cast<std::size_t>(place), now, false, departed_);
    running_cpu_.erase(static_cast<std::size_t>(place));
  }
  next_changes_.erase(next_changes_.begin() + place);
  cpu_demands_mhz_.erase(cpu_demands_mhz_.begin() + place);
  running_.erase(running);
}

// Moves on the tasks whose demand changes now. Returns when the next demand changes.
Millis HostReplay::advance_tasks(Millis now) {
  for_each_due(next_changes_, now, [&](std::size_t slot) {
    Playback& playback = running_[slot].playback;
    playback.advance(now);
    next_changes_[slot] = playback.next_change();
    cpu_demands_mhz_[slot] = playback.demand().cpu_mhz;
  });
  return earliest_in(next_changes_);
}

void HostReplay::set_rates(Millis now, PowerChanges& power_changes) {
  const DevicePool& pool = group_->hardware.cpu;
  next_demand_change_ = advance_tasks(now);
  const PoolLoad load = load_of(pool, cpu_demands_mhz_);
  cpu_.set(now, load.demand_mhz, load.busy_mhz);
  if (setting_->follows_tasks) {
    supplies_mhz_.resize(running_.size());
    divide(pool, cpu_demands_mhz_, load, now, supplies_mhz_);
    running_cpu_.set(now, cpu_demands_mhz_, supplies_mhz_);
    next_demand_change_ = std::min(next_demand_change_, next_slice(pool, load, running_.size(), now));
  }
  if (!gpus_.empty()) next_demand_change_ = std::min(next_demand_change_, set_gpu_rates(now));

  const HostPower& power = group_->power;
  double power_w = mode_ == HostMode::off ? power.off_w : power.boot_w;
  if (is_powered()) {
    power_w = device_power_w(power.cpu, load.busy_mhz / pool.device_mhz()) + gpus_power_w_;
  }
  const std::int64_t power_nw = to_nanowatts(power_w);
  if (power_nw == power_nw_) return;
  power_changes.move_to(now);
  book(power_nw, Int128{power_nw - power_nw_} * now.count(), power_changes);
}

// Returns when the GPUs' next time slice begins, or `never` if the tasks' supplies are not followed.
Millis HostReplay::set_gpu_rates(Millis now) {
  const DevicePool& pool = group_->hardware.gpu;
  gpu_demands_mhz_.clear();
  gpu_requests_mhz_.clear();
  for (const RunningTask& running : running_) {
    if (!running.playback.uses_gpu()) continue;
    gpu_demands_mhz_.push_back(running.playback.demand().gpu_mhz);
    if (!pool.has_power_cap) continue;
    const double most_mhz =
        capped_request_mhz(setting_->schedule.task(running.task), pool, setting_->schedule.gpu_unit);
    gpu_requests_mhz_.push_back(std::min(gpu_demands_mhz_.back(), most_mhz));
  }
  const std::span<const double> requests_mhz = pool.has_power_cap ? gpu_requests_mhz_ : gpu_demands_mhz_;
  const PoolLoad load = load_of(pool, gpu_demands_mhz_, requests_mhz);
  gpus_power_w_ = 0;
  for (std::size_t device = 0; device < gpus_.size(); ++device) {
    Gpu& gpu = gpus_[device];
    const double busy_mhz = part_on_device(pool, load.busy_mhz, device);
    gpu.meter.set(now, part_on_device(pool, load.demand_mhz, device), load.efficiency * busy_mhz);
    gpu.power_w = is_powered() ? device_power_w(group_->power.gpu, std::min(1.0, busy_mhz / pool.device_mhz())) : 0;
    gpus_power_w_ += gpu.power_w;
  }
  if (!setting_->follows_tasks) return never;
  supplies_mhz_.resize(gpu_demands_mhz_.size());
  divide(pool, requests_mhz, load, now, supplies_mhz_);
  std::size_t next = 0;
  for (RunningTask& running : running_) {
    if (!running.playback.uses_gpu()) continue;
    running.gpu.set(now, gpu_demands_mhz_[next], supplies_mhz_[next]);
    ++next;
  }
  return next_slice(pool, load, gpu_demands_mhz_.size(), now);
}

void HostReplay::report(std::size_t slot, Millis now, bool still_runs, std::vector<TaskUsage>& usages) {
  RunningTask& running = running_[slot];
  const Hardware& hardware = group_->hardware;
  const Millis uptime = now - std::exchange(running.reported_until, now);
  usages.emplace_back(nullptr, &hardware.cpu, uptime, running_cpu_.read(slot, now), running.task, false, still_runs);
  if (gpus_.empty()) return;
  usages.emplace_back(nullptr, &hardware.gpu, uptime, running.gpu.read(now), running.task, true, still_runs);
}

void HostReplay::report_tasks(Millis now, std::vector<TaskUsage>& usages) {
  usages.insert(usages.end(), departed_.begin(), departed_.end());
  // A large list gives its memory back, so that the next host can use it.
  constexpr std::size_t most_kept = 64;
  departed_.clear();
  if (departed_.capacity() > most_kept) departed_.shrink_to_fit();
  for (std::size_t slot = 0; slot < running_.size(); ++slot) report(slot, now, true, usages);
}

void HostReplay::add_work(Millis now, WorkTotals& totals) const {
  totals.used_mhz_ms += cpu_.used_until(now);
  totals.missed_mhz_ms += cpu_.missed_until(now) + homeless_gpu_mhz_ms_;
  for (const Gpu& gpu : gpus_) {
    totals.used_mhz_ms += gpu.meter.used_until(now);
    totals.missed_mhz_ms += gpu.meter.missed_until(now);
  }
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
         .tasks = static_cast<std::int32_t>(tasks_on_host_.size()),
         .losses = std::exchange(losses_since_sample_, {})};
  for (std::size_t device = 0; device < gpus_.size(); ++device) {
    gpus[device] = {gpus_[device].meter.read(sample.time), gpus_[device].power_w};
  }
  if (!sample.is_last) return;
  // The last row has the rates from just before the end of the run, but the states from after it.
  row.tasks = 0;
  for (const TaskOnHost& on_host : tasks_on_host_) count_loss(row.losses, on_host);
  for (const HostChange& change : coming_changes_) {
    if (change.mode == HostMode::on) row.booted = change.time;
  }
}

}  // namespace rackcast

#include "engine/coupled_hosts.hpp"

#include <algorithm>
#include <utility>

#include "base/error.hpp"
#include "base/vector_code.hpp"
#include "hosts/sharing.hpp"
#include "hosts/task_scans.hpp"
#include "model/speedup.hpp"

namespace rackcast {
namespace {

// Turns each supply into the share of its demand that it meets. No demand at all gives NaN, and so 1.
RACKCAST_ALSO_FOR_AVX2 void to_met_shares(std::span<const double> demands_mhz, std::span<double> supplies_mhz) {
  for (std::size_t task = 0; task < demands_mhz.size(); ++task) {
    const double share = supplies_mhz[task] / demands_mhz[task];
    supplies_mhz[task] = share < 1 ? share : 1;
  }
}

}  // namespace

void CoupledHosts::clear() {
  hosts_.clear();
  pools_.clear();
  pool_tasks_.clear();
  members_.clear();
  next_changes_.clear();
  cpu_demands_mhz_.clear();
  speeds_.clear();
  new_speeds_.clear();
}

void CoupledHosts::add_member(CoupledTask& member) {
  member.place = static_cast<std::uint32_t>(members_.size());
  members_.push_back(&member);
  next_changes_.push_back(member.runner.next_change());
  cpu_demands_mhz_.push_back(member.runner.demand().cpu_mhz);
  speeds_.push_back(-1);
  new_speeds_.push_back(1);
}

void CoupledHosts::add_host(HostId host, const Hardware& hardware, std::span<CoupledTask* const> tasks) {
  hosts_.push_back(host);
  const auto add_pool = [&](const DevicePool& devices, bool is_gpu) {
    const auto first = static_cast<std::uint32_t>(pool_tasks_.size());
    for (const CoupledTask* task : tasks) {
      if (!is_gpu || task->runner.uses_gpu()) pool_tasks_.push_back(task->place);
    }
    pools_.push_back({&devices, is_gpu, first, static_cast<std::uint32_t>(pool_tasks_.size()) - first,
                      !is_gpu && hardware.speedup ? &hardware : nullptr});
  };
  add_pool(hardware.cpu, false);
  if (hardware.gpu.devices > 0) add_pool(hardware.gpu, true);
}

std::span<const double> CoupledHosts::capped_requests(const Pool& pool, std::span<const double> demands_mhz) {
  requests_mhz_.resize(pool.tasks);
  for (std::size_t task = 0; task < pool.tasks; ++task) {
    const CoupledTask& member = *members_[pool_tasks_[pool.first_task + task]];
    requests_mhz_[task] = std::min(demands_mhz[task], capped_request_mhz(*member.task, *pool.devices, member.gpu_unit));
  }
  return requests_mhz_;
}

// Lowers each task's new speed to the share of its demand that the pool meets. Returns when the pool's next time slice
// begins.
Millis CoupledHosts::slow_down(const Pool& pool, Millis now) {
  const auto tasks = std::span(pool_tasks_).subspan(pool.first_task, pool.tasks);
  // The tasks of the first pool are the first members, and nothing has slowed them yet, so that pool works in place,
  // unless its host changes their demands.
  const bool is_first = &pool == pools_.data() && pool.scaling_host == nullptr;
  std::span<const double> demands_mhz = std::span(cpu_demands_mhz_).first(is_first ? tasks.size() : 0);
  if (!is_first) {
    demands_mhz_.resize(tasks.size());
    for (std::size_t task = 0; task < tasks.size(); ++task) {
      demands_mhz_[task] = pool.is_gpu ? members_[tasks[task]]->runner.demand().gpu_mhz : cpu_demands_mhz_[tasks[task]];
    }
    for (std::size_t task = 0; pool.scaling_host != nullptr && task < tasks.size(); ++task) {
      demands_mhz_[task] = CpuScale(*members_[tasks[task]]->task, *pool.scaling_host)(demands_mhz_[task]);
    }
    demands_mhz = demands_mhz_;
    shares_.resize(tasks.size());
  }
  const bool is_capped = pool.devices->has_power_cap;
  const std::span<const double> requests_mhz = is_capped ? capped_requests(pool, demands_mhz) : demands_mhz;
  const PoolLoad load = load_of(*pool.devices, demands_mhz, requests_mhz);
  if (!load.is_short && load.busy_mhz == load.demand_mhz) return never;
  const std::span<double> shares = std::span(is_first ? new_speeds_ : shares_).first(tasks.size());
  divide(*pool.devices, requests_mhz, load, now, shares);
  to_met_shares(demands_mhz, shares);
  for (std::size_t task = 0; !is_first && task < tasks.size(); ++task) {
    new_speeds_[tasks[task]] = std::min(new_speeds_[tasks[task]], shares[task]);
  }
  return next_slice(*pool.devices, load, tasks.size(), now);
}

Millis CoupledHosts::set_speeds(Millis now) {
  std::ranges::fill(new_speeds_, 1.0);
  Millis slice_end = never;
  for (const Pool& pool : pools_) slice_end = std::min(slice_end, slow_down(pool, now));
  for_each_changed(speeds_, new_speeds_, [&](std::size_t place) {
    Runner& runner = members_[place]->runner;
    runner.set_speed(speeds_[place] = new_speeds_[place], now);
    next_changes_[place] = runner.next_change();
  });
  return std::min(slice_end, earliest_in(next_changes_));
}

Millis CoupledHosts::next_wake(Millis now, Millis next_change) {
  if (nearly_done_ < members_.size() && members_[nearly_done_]->runner.earliest_finish(now) <= next_change) {
    return next_change;
  }
  Millis earliest_finish = never;
  for (std::size_t place = 0; place < members_.size(); ++place) {
    const Millis finish = members_[place]->runner.earliest_finish(now);
    if (finish >= earliest_finish) continue;
    earliest_finish = finish;
    nearly_done_ = place;
  }
  return std::max(earliest_finish, next_change);
}

void CoupledHosts::take_completed(std::vector<AttemptId>& completed) {
  completed.insert(completed.end(), completed_.begin(), completed_.end());
  completed_.clear();
}

CoupledHosts::Played CoupledHosts::play(Millis next_change, Millis last, Millis now, std::int64_t most_changes) {
  Played played{next_change};
  while (played.next_change <= last && played.changes < most_changes) {
    const Millis time = played.next_change;
    ++played.changes;
    for_each_due(next_changes_, time, [&](std::size_t place) {
      CoupledTask& member = *members_[place];
      member.runner.advance(time);
      if (member.runner.is_finished()) {
        invariant(time == now, "coupled hosts wake before any of their tasks completes");
        completed_.push_back(member.id);
      }
      cpu_demands_mhz_[place] = member.runner.demand().cpu_mhz;
      speeds_[place] = -1;
      member.changes_waited = -played.changes;
      ++member.uncounted_checkpoint_steps;
    });
    played.next_change = time == now ? never : set_speeds(time);
  }
  for (CoupledTask* member : members_) {
    member->changes_waited += played.changes;
    if (member->uncounted_checkpoint_steps > 0 && member->runner.was_slowed()) {
      played.checkpoint_steps += std::exchange(member->uncounted_checkpoint_steps, 0);
    }
  }
  return played;
}

}  // namespace rackcast

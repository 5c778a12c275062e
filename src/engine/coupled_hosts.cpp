#include "engine/coupled_hosts.hpp"

#include <algorithm>
#include <utility>

#include "base/earliest.hpp"
#include "base/error.hpp"
#include "base/vector_code.hpp"
#include "hosts/sharing.hpp"
#include "hosts/user_scans.hpp"

namespace rackcast {
namespace {

// Turns each supply into the share of its demand that it meets. No demand at all gives NaN, and so 1.
RACKCAST_ALSO_FOR_AVX2 void to_met_shares(std::span<const double> demands_mhz, std::span<double> supplies_mhz) {
  for (std::size_t user = 0; user < demands_mhz.size(); ++user) {
    const double share = supplies_mhz[user] / demands_mhz[user];
    supplies_mhz[user] = share < 1 ? share : 1;
  }
}

}  // namespace

void CoupledHosts::clear() {
  hosts_.clear();
  pools_.clear();
  pool_users_.clear();
  members_.clear();
  next_changes_.clear();
  cpu_demands_mhz_.clear();
  speeds_.clear();
  new_speeds_.clear();
}

void CoupledHosts::add_member(CrewMember& member) {
  member.place = static_cast<std::uint32_t>(members_.size());
  members_.push_back(&member);
  next_changes_.push_back(member.runner.next_change());
  cpu_demands_mhz_.push_back(member.runner.demand().cpu_mhz);
  speeds_.push_back(-1);
  new_speeds_.push_back(1);
}

void CoupledHosts::add_host(HostId host, const Hardware& hardware, std::span<CrewMember* const> users) {
  hosts_.push_back(host);
  const auto add_pool = [&](const DevicePool& devices, bool is_gpu) {
    const auto first = static_cast<std::uint32_t>(pool_users_.size());
    for (const CrewMember* user : users) {
      if (!is_gpu || user->runner.uses_gpu()) pool_users_.push_back(user->place);
    }
    pools_.push_back({&devices, is_gpu, first, static_cast<std::uint32_t>(pool_users_.size()) - first});
  };
  add_pool(hardware.cpu, false);
  if (hardware.gpu.devices > 0) add_pool(hardware.gpu, true);
}

// Lowers each user's new speed to the share of its demand that the pool meets. Returns the pool's next turn.
Millis CoupledHosts::slow_down(const Pool& pool, Millis now) {
  const auto users = std::span(pool_users_).subspan(pool.first_user, pool.users);
  // The users of the first are the first members, and nothing has slowed them yet: it can work in place.
  const bool is_first = &pool == pools_.data();
  std::span<const double> demands_mhz = std::span(cpu_demands_mhz_).first(is_first ? users.size() : 0);
  if (!is_first) {
    demands_mhz_.resize(users.size());
    for (std::size_t user = 0; user < users.size(); ++user) {
      demands_mhz_[user] = pool.is_gpu ? members_[users[user]]->runner.demand().gpu_mhz : cpu_demands_mhz_[users[user]];
    }
    demands_mhz = demands_mhz_;
    shares_.resize(users.size());
  }
  const PoolLoad load = load_of(*pool.devices, demands_mhz);
  if (!load.is_short && load.busy_mhz == load.demand_mhz) return never;
  const std::span<double> shares = std::span(is_first ? new_speeds_ : shares_).first(users.size());
  divide(*pool.devices, demands_mhz, load, now, shares);
  to_met_shares(demands_mhz, shares);
  for (std::size_t user = 0; !is_first && user < users.size(); ++user) {
    new_speeds_[users[user]] = std::min(new_speeds_[users[user]], shares[user]);
  }
  return next_turn(*pool.devices, load, users.size(), now);
}

Millis CoupledHosts::set_speeds(Millis now) {
  std::ranges::fill(new_speeds_, 1.0);
  Millis next_turn = never;
  for (const Pool& pool : pools_) next_turn = earliest(next_turn, slow_down(pool, now));
  for_each_changed(speeds_, new_speeds_, [&](std::size_t place) {
    Runner& runner = members_[place]->runner;
    runner.set_speed(speeds_[place] = new_speeds_[place], now);
    next_changes_[place] = runner.next_change();
  });
  return earliest(next_turn, earliest_in(next_changes_));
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

CoupledHosts::Progress CoupledHosts::play(Millis next_change, Millis last, Millis now, std::int64_t most_changes) {
  Progress progress{next_change};
  while (progress.next_change <= last && progress.changes < most_changes) {
    const Millis time = progress.next_change;
    ++progress.changes;
    for_each_due(next_changes_, time, [&](std::size_t place) {
      CrewMember& member = *members_[place];
      member.runner.advance(time);
      if (member.runner.is_finished()) {
        invariant(time == now, "a crew wakes before any of its tasks completes");
        completed_.push_back(member.id);
      }
      cpu_demands_mhz_[place] = member.runner.demand().cpu_mhz;
      speeds_[place] = -1;
      member.turns = -progress.changes;
      ++member.uncounted_checkpoint_steps;
    });
    progress.next_change = time == now ? never : set_speeds(time);
  }
  for (CrewMember* member : members_) {
    member->turns += progress.changes;
    if (member->uncounted_checkpoint_steps > 0 && member->runner.was_slowed()) {
      progress.checkpoint_steps += std::exchange(member->uncounted_checkpoint_steps, 0);
    }
  }
  return progress;
}

}  // namespace rackcast

#include <algorithm>
#include <unordered_map>

#include "base/agenda.hpp"
#include "base/error.hpp"
#include "base/sinks.hpp"
#include "base/text.hpp"
#include "engine/pace.hpp"
#include "hosts/sharing.hpp"

namespace rackcast {
namespace {

// Beyond these, a run would fill the memory, or turn for hours before it is found to last too long.
constexpr std::int64_t most_recorded_checkpoints = 50'000'000;
constexpr std::int64_t most_turns_of_a_fragment = 100'000'000;

// Fragments are not global events. A *crew*, the hosts that share tasks with each other (mostly one), lags
// behind the clock, and catches up only when a task comes or goes, or when one could first complete.
class SuppliedPace final : public Pace {
 public:
  SuppliedPace(Schedule& schedule, const Fleet& fleet, std::stop_token stop)
      : schedule_(schedule), fleet_(fleet), stop_(std::move(stop)), hosts_(fleet.size()) {}

  void start(AttemptId id, Millis now) override {
    const Attempt& attempt = schedule_.attempt(id);
    const auto saved = saved_.find(attempt.task);
    const Runner runner(schedule_.task(attempt.task).profile, saved == saved_.end() ? Position{} : saved->second,
                        schedule_.checkpoints,
                        schedule_.checkpoints ? schedule_.checkpoint_demands[index_of(attempt.task)] : Demand{}, now);
    Member& member = members_.emplace(id, Member{.runner = runner, .id = id}).first->second;
    member.checkpoint_steps = -std::ssize(schedule_.task(attempt.task).profile.fragments);
    for (const HostId host : schedule_.hosts_of(attempt)) catch_up(host, now);
    for (const HostId host : schedule_.hosts_of(attempt)) {
      std::vector<Member*>& users = hosts_[index_of(host)].users;
      users.insert(std::ranges::upper_bound(users, id, {}, &Member::id), &member);
    }
  }

  void stop(AttemptId id, Millis now) override {
    Attempt& attempt = schedule_.attempts[index_of(id)];
    Member& member = members_.at(id);
    for (const HostId host : schedule_.hosts_of(attempt)) catch_up(host, now);
    for (const HostId host : schedule_.hosts_of(attempt)) std::erase(hosts_[index_of(host)].users, &member);
    Runner::Result result = std::move(member.runner).stop(now);
    if (!result.was_slowed) checkpoint_steps_ -= std::max<std::int64_t>(member.checkpoint_steps, 0);
    members_.erase(id);

    attempt.from = result.from;
    attempt.checkpoint_ms = result.checkpoint_ms;
    if (attempt.outcome == Outcome::failed) {
      attempt.lost_ms = result.unsaved_ms;
      saved_[attempt.task] = result.saved;
    } else if (attempt.outcome == Outcome::paused) {
      saved_[attempt.task] = result.reached;
    }
    if (result.was_slowed) {
      attempt.recording = static_cast<std::uint32_t>(schedule_.recordings.size());
      result.recording.fragments.shrink_to_fit();
      schedule_.recordings.push_back(std::move(result.recording));
    }
  }

  Millis next_wake() override { return wakes_.next(IsCurrent{hosts_}); }

  void collect_completed(Millis now, std::vector<AttemptId>& completed) override {
    while (const std::optional<HostId> host = wakes_.take_due(now, IsCurrent{hosts_})) catch_up(*host, now);
    std::ranges::sort(completed_);
    completed.insert(completed.end(), completed_.begin(), completed_.end());
    completed_.clear();
  }

  void settle(Millis now) override {
    for (const HostId first : unsettled_) {
      if (!hosts_[index_of(first)].is_unsettled) continue;
      gather_crew(first);
      const Millis next_change = set_speeds(now);
      Millis earliest_finish = never;
      for (const Member* member : crew_members_) {
        earliest_finish = std::min(earliest_finish, member->runner.earliest_finish(now));
      }
      const Millis wake = std::max(earliest_finish, next_change);
      for (const HostId host : crew_hosts_) {
        HostPace& pace = hosts_[index_of(host)];
        pace.is_unsettled = false;
        pace.next_change = next_change;
        pace.wake = wake;
      }
      wakes_.add(wake, first);
    }
    unsettled_.clear();
  }

 private:
  struct Member {
    Runner runner;
    AttemptId id;
    double speed = 1;
    std::uint64_t gathered = 0;
    std::int64_t turns = 0;             // The changes of its crew since its own last one.
    std::int64_t checkpoint_steps = 0;  // Its changes less its fragments: a checkpoint adds two.
  };

  struct HostPace {
    std::vector<Member*> users;  // In start order.
    Millis next_change = never;  // Of its crew.
    Millis wake = never;
    std::uint64_t gathered = 0;
    bool is_unsettled = false;  // It has caught up with the clock, and its speeds are yet to be set.
  };

  struct IsCurrent {
    const std::vector<HostPace>& hosts;
    bool operator()(Millis wake, HostId host) const { return hosts[index_of(host)].wake == wake; }
  };

  void gather_crew(HostId first) {
    ++gatherings_;
    crew_members_.clear();
    crew_hosts_.assign(1, first);
    hosts_[index_of(first)].gathered = gatherings_;
    for (std::size_t next = 0; next < crew_hosts_.size(); ++next) {
      for (Member* member : hosts_[index_of(crew_hosts_[next])].users) {
        if (std::exchange(member->gathered, gatherings_) == gatherings_) continue;
        crew_members_.push_back(member);
        for (const HostId host : schedule_.hosts_of(schedule_.attempt(member->id))) {
          if (std::exchange(hosts_[index_of(host)].gathered, gatherings_) != gatherings_) crew_hosts_.push_back(host);
        }
      }
    }
  }

  void catch_up(HostId first, Millis now) {
    if (hosts_[index_of(first)].is_unsettled) return;
    gather_crew(first);
    for (Millis time = hosts_[index_of(first)].next_change; time <= now; time = set_speeds(time)) {
      throw_if_stopped(stop_);
      for (Member* member : crew_members_) {
        if (member->runner.next_change() != time) {
          if (++member->turns > most_turns_of_a_fragment) refuse_endless_turns(*member);
          continue;
        }
        advance(*member, time);
        if (!member->runner.is_finished()) continue;
        invariant(time == now, "a crew wakes before any of its tasks completes");
        completed_.push_back(member->id);
      }
      if (time == now) break;
    }
    for (const HostId host : crew_hosts_) {
      hosts_[index_of(host)].is_unsettled = true;
      unsettled_.push_back(host);
    }
  }

  void advance(Member& member, Millis time) {
    member.runner.advance(time);
    member.turns = 0;
    if (++member.checkpoint_steps > 0 && ++checkpoint_steps_ > 2 * most_recorded_checkpoints) refuse_checkpoints();
  }

  [[noreturn]] void refuse_checkpoints() const {
    throw InputError(fmt(
        "checkpointModels: the run has more than {} checkpoints under the scalingPolicy Perfect; "
        "checkpointInterval is {} ms",
        with_thousands(most_recorded_checkpoints), schedule_.checkpoints.value_or(CheckpointModel{}).interval.count()));
  }

  [[noreturn]] void refuse_endless_turns(const Member& member) const {
    throw InputError(
        fmt("a fragment of task {} lasts more than {} turns of BEST_EFFORT; check that its demand is in "
            "MHz, and updateIntervalLength in ms",
            schedule_.task(schedule_.attempt(member.id).task).id, with_thousands(most_turns_of_a_fragment)));
  }

  // Returns the time of the crew's next change.
  Millis set_speeds(Millis now) {
    Millis next_change = never;
    for (const HostId host : crew_hosts_) {
      const Hardware& hardware = *fleet_[host].hardware;
      const std::vector<Member*>& users = hosts_[index_of(host)].users;
      next_change = std::min(next_change, slow_down(hardware.cpu, users, &Demand::cpu_mhz, now));
      if (hardware.gpu.devices == 0) continue;
      gpu_users_.clear();
      for (Member* member : users) {
        if (member->runner.uses_gpu()) gpu_users_.push_back(member);
      }
      next_change = std::min(next_change, slow_down(hardware.gpu, gpu_users_, &Demand::gpu_mhz, now));
    }
    for (Member* member : crew_members_) {
      member->runner.set_speed(std::exchange(member->speed, 1), now);
      next_change = std::min(next_change, member->runner.next_change());
    }
    return next_change;
  }

  // Lowers each user's speed to the share of its demand that the pool meets. Returns the pool's next turn.
  Millis slow_down(const DevicePool& pool, std::span<Member* const> users, double Demand::* resource, Millis now) {
    demands_mhz_.resize(users.size());
    for (std::size_t user = 0; user < users.size(); ++user) demands_mhz_[user] = users[user]->runner.demand().*resource;
    const PoolLoad load = load_of(pool, demands_mhz_);
    if (!load.is_short && load.busy_mhz == load.demand_mhz) return never;
    supplies_mhz_.resize(users.size());
    divide(pool, demands_mhz_, load, now, supplies_mhz_);
    for (std::size_t user = 0; user < users.size(); ++user) {
      if (supplies_mhz_[user] >= demands_mhz_[user]) continue;
      users[user]->speed = std::min(users[user]->speed, supplies_mhz_[user] / demands_mhz_[user]);
    }
    return next_turn(pool, load, users.size(), now);
  }

  Schedule& schedule_;
  const Fleet& fleet_;
  std::stop_token stop_;
  std::vector<HostPace> hosts_;
  std::unordered_map<AttemptId, Member> members_;
  std::unordered_map<TaskId, Position> saved_;
  Agenda<HostId> wakes_;
  std::vector<HostId> unsettled_;
  std::vector<AttemptId> completed_;

  std::uint64_t gatherings_ = 0;
  std::int64_t checkpoint_steps_ = 0;  // Of the attempts that run, and of those that were slowed.
  std::vector<HostId> crew_hosts_;
  std::vector<Member*> crew_members_;
  std::vector<Member*> gpu_users_;
  std::vector<double> demands_mhz_;
  std::vector<double> supplies_mhz_;
};

}  // namespace

std::unique_ptr<Pace> make_supplied_pace(Schedule& schedule, const Fleet& fleet, std::stop_token stop) {
  return std::make_unique<SuppliedPace>(schedule, fleet, std::move(stop));
}

}  // namespace rackcast

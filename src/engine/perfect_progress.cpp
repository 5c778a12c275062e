#include <algorithm>
#include <atomic>
#include <unordered_map>

#include "base/error.hpp"
#include "base/event_queue.hpp"
#include "base/reporter.hpp"
#include "base/text.hpp"
#include "engine/coupled_hosts.hpp"
#include "engine/pace.hpp"

namespace rackcast {
namespace {

// Beyond these, a run would fill the memory, or turn for hours before it is found to last too long.
constexpr std::int64_t most_recorded_checkpoints = 50'000'000;
constexpr std::int64_t most_turns_of_a_fragment = 100'000'000;
constexpr std::int64_t changes_between_checks = 1024;

// Fragments are not global events. A crew lags behind the clock, and catches up only when a task comes or goes, or
// when one could first complete. If that takes long, all crews catch up side by side.
class PerfectProgress final : public Pace {
 public:
  PerfectProgress(Schedule& schedule, const Fleet& fleet, std::stop_token stop, ThreadPool* pool)
      : schedule_(schedule), fleet_(fleet), stop_(std::move(stop)), pool_(pool), hosts_(fleet.size()) {}

  void start(AttemptId id, Millis now) override {
    const Attempt& attempt = schedule_.attempt(id);
    const auto saved = saved_.find(attempt.task);
    const Runner runner(schedule_.task(attempt.task).profile, saved == saved_.end() ? Position{} : saved->second,
                        schedule_.checkpoints,
                        schedule_.checkpoints ? schedule_.checkpoint_demands[index_of(attempt.task)] : Demand{}, now);
    CrewMember& member = members_.emplace(id, CrewMember{.runner = runner, .id = id}).first->second;
    member.has_several_hosts = schedule_.task(attempt.task).node_count > 1;
    member.uncounted_checkpoint_steps = -std::ssize(schedule_.task(attempt.task).profile.fragments);
    for (const HostId host : schedule_.hosts_of(attempt)) catch_up(host, now);
    for (const HostId host : schedule_.hosts_of(attempt)) {
      std::vector<CrewMember*>& users = hosts_[index_of(host)].users;
      users.insert(std::ranges::upper_bound(users, id, {}, &CrewMember::id), &member);
    }
    crew_gathering_ = outdated;
  }

  void stop(AttemptId id, Millis now) override {
    Attempt& attempt = schedule_.attempts[index_of(id)];
    CrewMember& member = members_.at(id);
    for (const HostId host : schedule_.hosts_of(attempt)) catch_up(host, now);
    for (const HostId host : schedule_.hosts_of(attempt)) std::erase(hosts_[index_of(host)].users, &member);
    Runner::Result result = std::move(member.runner).stop(now);
    members_.erase(id);
    crew_gathering_ = outdated;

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
      take_up(first);
      const Millis next_change = crew_.set_speeds(now);
      const Millis wake = crew_.next_wake(now, next_change);
      for (const HostId host : crew_.hosts()) {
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
  static constexpr std::uint64_t outdated = UINT64_MAX;

  struct HostPace {
    std::vector<CrewMember*> users;  // In start order.
    Millis next_change = never;      // Of its crew.
    Millis wake = never;
    std::uint64_t gathered = 0;
    bool is_unsettled = false;  // It has caught up with the clock, and its speeds are yet to be set.
  };

  struct IsCurrent {
    const std::vector<HostPace>& hosts;
    bool operator()(Millis wake, HostId host) const { return hosts[index_of(host)].wake == wake; }
  };

  // Hosts and members that bear the mark `gathering` are left out.
  void gather(CoupledHosts& crew, HostId first, std::uint64_t gathering) {
    crew.clear();
    const auto add = [&](HostId host) {
      HostPace& pace = hosts_[index_of(host)];
      if (std::exchange(pace.gathered, gathering) == gathering) return;
      for (CrewMember* member : pace.users) {
        if (std::exchange(member->gathered, gathering) != gathering) crew.add_member(*member);
      }
      crew.add_host(host, *fleet_[host].hardware, pace.users);
    };
    add(first);
    for (std::size_t next = 0; next < crew.members().size(); ++next) {
      const CrewMember& member = *crew.members()[next];
      if (!member.has_several_hosts) continue;
      for (const HostId host : schedule_.hosts_of(schedule_.attempt(member.id))) add(host);
    }
  }

  // A crowded host is mostly woken many times before any task comes or goes.
  void take_up(HostId host) {
    if (hosts_[index_of(host)].gathered == crew_gathering_) return;
    gather(crew_, host, crew_gathering_ = ++gatherings_);
  }

  // Plays the changes up to and including `last`, or about `most_changes` of them. True if none is left.
  bool play(CoupledHosts& crew, Millis last, Millis now, std::int64_t most_changes) {
    Millis next_change = hosts_[index_of(crew.hosts()[0])].next_change;
    for (std::int64_t changes = 0; next_change <= last && changes < most_changes;) {
      throw_if_stopped(stop_);
      const CoupledHosts::Progress progress = crew.play(next_change, last, now, changes_between_checks);
      next_change = progress.next_change;
      changes += progress.changes;
      if (progress.checkpoint_steps > 0) checkpoint_steps_ += progress.checkpoint_steps;
      if (checkpoint_steps_ > 2 * most_recorded_checkpoints) refuse_checkpoints();
      for (const CrewMember* member : crew.members()) {
        if (member->turns > most_turns_of_a_fragment) refuse_endless_turns(*member);
      }
    }
    for (const HostId host : crew.hosts()) hosts_[index_of(host)].next_change = next_change;
    return next_change > last;
  }

  void catch_up(HostId first, Millis now) {
    if (hosts_[index_of(first)].is_unsettled) return;
    take_up(first);
    // So many that a walk over all hosts is cheap beside them.
    const std::int64_t many_changes = 4 * std::ssize(hosts_);
    if (!play(crew_, now, now, many_changes)) {
      play_all_before(now);
      take_up(first);
      play(crew_, now, now, 1);
    }
    crew_.take_completed(completed_);
    for (const HostId host : crew_.hosts()) {
      hosts_[index_of(host)].is_unsettled = true;
      unsettled_.push_back(host);
    }
  }

  // Also without threads, so that whether a run meets a limit does not depend on them.
  void play_all_before(Millis now) {
    crew_gathering_ = outdated;
    std::vector<HostId> firsts;
    const std::uint64_t listing = ++gatherings_;
    for (std::size_t host = 0; host < hosts_.size(); ++host) {
      const HostPace& pace = hosts_[host];
      if (pace.is_unsettled || pace.next_change >= now || pace.gathered == listing) continue;
      gather(crew_, firsts.emplace_back(id_at<HostId>(host)), listing);
    }
    const std::uint64_t playing = ++gatherings_;
    const std::size_t parts = pool_ != nullptr ? std::min(firsts.size(), 8 * pool_->threads()) : 1;
    const auto play_part = [&](std::size_t part) {
      CoupledHosts crew;
      for (std::size_t next = part * firsts.size() / parts; next < (part + 1) * firsts.size() / parts; ++next) {
        gather(crew, firsts[next], playing);
        play(crew, now - one_ms, now, INT64_MAX);
      }
    };
    pool_ != nullptr ? pool_->for_each(parts, play_part) : play_part(0);
  }

  [[noreturn]] void refuse_checkpoints() const {
    throw InputError(fmt(
        "checkpointModels: the run has more than {} checkpoints under the scalingPolicy Perfect; "
        "checkpointInterval is {} ms",
        with_thousands(most_recorded_checkpoints), schedule_.checkpoints.value_or(CheckpointModel{}).interval.count()));
  }

  [[noreturn]] void refuse_endless_turns(const CrewMember& member) const {
    throw InputError(
        fmt("a fragment of task {} lasts more than {} turns of BEST_EFFORT; check that its demand is in "
            "MHz, and updateIntervalLength in ms",
            schedule_.task(schedule_.attempt(member.id).task).id, with_thousands(most_turns_of_a_fragment)));
  }

  Schedule& schedule_;
  const Fleet& fleet_;
  std::stop_token stop_;
  ThreadPool* pool_;
  std::vector<HostPace> hosts_;
  std::unordered_map<AttemptId, CrewMember> members_;
  std::unordered_map<TaskId, Position> saved_;
  EventQueue<HostId> wakes_;
  std::vector<HostId> unsettled_;
  std::vector<AttemptId> completed_;

  std::uint64_t gatherings_ = 0;
  std::atomic<std::int64_t> checkpoint_steps_ = 0;  // Of the attempts that were slowed.
  CoupledHosts crew_;
  std::uint64_t crew_gathering_ = outdated;
};

}  // namespace

std::unique_ptr<Pace> make_supplied_pace(Schedule& schedule, const Fleet& fleet, std::stop_token stop,
                                         ThreadPool* pool) {
  return std::make_unique<PerfectProgress>(schedule, fleet, std::move(stop), pool);
}

}  // namespace rackcast

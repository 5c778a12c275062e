#include <algorithm>
#include <atomic>
#include <unordered_map>

#include "base/error.hpp"
#include "base/event_queue.hpp"
#include "base/reporter.hpp"
#include "base/text.hpp"
#include "engine/coupled_hosts.hpp"
#include "engine/progress_model.hpp"
#include "model/periods.hpp"

// Under Perfect scaling a task advances only as fast as its hosts supply it, so every fragment of every task on a host
// can move the ends of the others. Making each fragment an event of the engine would be slow. Instead, each group of
// coupled hosts lags behind the engine's clock, and catches up only when a task comes or goes there, or at its *wake*:
// the earliest time at which one of its tasks could complete, even at full speed. If the task is not done by then, the
// group gets a later wake. When catching up takes long, all groups catch up side by side.
//
// For example, two tasks each ask for a whole host for 10 s of work, and start on the same host at 0 s. Each runs at
// half speed. The host wakes at 10 s, the earliest end at full speed, or at its next change if that is later. With
// fragments of 1 s it finds 5 s of work left at 10 s, and sleeps until 15 s, and so on until both tasks complete at 20
// s. The engine sees a few wakes, however many fragments there are.

namespace rackcast {
namespace {

// Beyond these limits, a run would fill the memory, or compute for hours before it is found to last too long.
constexpr std::int64_t most_recorded_checkpoints = 50'000'000;
constexpr std::int64_t most_slices_of_a_fragment = 100'000'000;
constexpr std::int64_t changes_between_checks = 1024;

class PerfectProgress final : public ProgressModel {
 public:
  PerfectProgress(Schedule& schedule, const Fleet& fleet, std::stop_token stop, ThreadPool* pool)
      : schedule_(schedule), fleet_(fleet), stop_(std::move(stop)), pool_(pool), hosts_(fleet.size()) {}

  void start(AttemptId id, Millis now) override {
    const Attempt& attempt = schedule_.attempt(id);
    const Task& task = schedule_.task(attempt.task);
    Position from;
    if (const auto saved = saved_.find(attempt.task); saved != saved_.end()) {
      if (schedule_.carry_on(id, saved->second.attempt, saved->second.position_ms)) from = saved->second.position;
    }
    const TimeScale scale = schedule_.scale_of(attempt);
    OwnedProfile copy = scale.is_that_of_trace() ? OwnedProfile{} : scale.applied_to(task.profile);
    const Profile profile = scale.is_that_of_trace() ? task.profile : copy.profile();
    const Runner runner(profile, from, schedule_.checkpoints,
                        schedule_.checkpoints ? schedule_.checkpoint_demands[index_of(attempt.task)] : Demand{}, now);
    CoupledTask& member =
        members_.emplace(id, CoupledTask{.runner = runner, .id = id, .task = &task, .own_profile = std::move(copy)})
            .first->second;
    member.gpu_unit = schedule_.gpu_unit;
    member.has_several_hosts = task.node_count > 1;
    member.uncounted_checkpoint_steps = -std::ssize(profile.fragments());
    for (const HostId host : schedule_.hosts_of(attempt)) catch_up(host, now);
    for (const HostId host : schedule_.hosts_of(attempt)) {
      std::vector<CoupledTask*>& tasks = hosts_[index_of(host)].tasks;
      tasks.insert(std::ranges::upper_bound(tasks, id, {}, &CoupledTask::id), &member);
    }
    coupled_gathering_ = outdated;
  }

  void stop(AttemptId id, Millis now) override {
    Attempt& attempt = schedule_.attempts[index_of(id)];
    CoupledTask& member = members_.at(id);
    for (const HostId host : schedule_.hosts_of(attempt)) catch_up(host, now);
    for (const HostId host : schedule_.hosts_of(attempt)) std::erase(hosts_[index_of(host)].tasks, &member);
    Runner::Result result = std::move(member.runner).stop(now);
    members_.erase(id);
    coupled_gathering_ = outdated;

    attempt.from = result.from;
    attempt.checkpoint_ms = result.checkpoint_ms;
    if (attempt.outcome == Outcome::failed) {
      attempt.lost_ms = result.unsaved_ms;
      saved_[attempt.task] = {id, result.saved, result.saved_ms};
    } else if (attempt.outcome == Outcome::paused) {
      saved_[attempt.task] = {id, result.reached, result.recording.reached_ms};
    }
    if (result.was_slowed) {
      attempt.recording = static_cast<std::uint32_t>(schedule_.recordings.size());
      result.recording.fragments.shrink_to_fit();
      schedule_.recordings.push_back(std::move(result.recording));
    }
  }

  Millis next_wake() override { return wakes_.next(IsCurrent{hosts_}); }

  void collect_completed(Millis now, std::vector<AttemptId>& completed) override {
    if (window_ && (now == window_->from || now == window_->to)) note_positions(now);
    while (const std::optional<HostId> host = wakes_.take_due(now, IsCurrent{hosts_})) catch_up(*host, now);
    std::ranges::sort(completed_);
    completed.insert(completed.end(), completed_.begin(), completed_.end());
    completed_.clear();
  }

  void settle(Millis now) override {
    for (const HostId first : unsettled_) {
      if (!hosts_[index_of(first)].is_unsettled) continue;
      take_up(first);
      const Millis next_change = coupled_.set_speeds(now);
      const Millis wake = coupled_.next_wake(now, next_change);
      for (const HostId host : coupled_.hosts()) {
        HostProgress& state = hosts_[index_of(host)];
        state.is_unsettled = false;
        state.next_change = next_change;
        state.wake = wake;
      }
      wakes_.add(wake, first);
    }
    unsettled_.clear();
  }

 private:
  static constexpr std::uint64_t outdated = UINT64_MAX;

  // Where a task goes on, in the own time of the attempt that got there.
  struct Saved {
    AttemptId attempt;
    Position position;
    double position_ms;
  };

  struct HostProgress {
    std::vector<CoupledTask*> tasks;  // In start order.
    Millis next_change = never;       // The next change on any of the hosts coupled with it.
    Millis wake = never;
    std::uint64_t gathered = 0;
    // The host has caught up with the clock, and the speeds of its tasks are yet to be set.
    bool is_unsettled = false;
  };

  struct IsCurrent {
    const std::vector<HostProgress>& hosts;
    bool operator()(Millis wake, HostId host) const { return hosts[index_of(host)].wake == wake; }
  };

  // Fills `coupled` with `first` and all hosts coupled with it. Each is marked with the number `gathering`, and hosts
  // and tasks that already bear that number are left out.
  void gather(CoupledHosts& coupled, HostId first, std::uint64_t gathering) {
    coupled.clear();
    const auto add = [&](HostId host) {
      HostProgress& state = hosts_[index_of(host)];
      if (std::exchange(state.gathered, gathering) == gathering) return;
      for (CoupledTask* member : state.tasks) {
        if (std::exchange(member->gathered, gathering) != gathering) coupled.add_member(*member);
      }
      coupled.add_host(host, *fleet_[host].hardware, state.tasks);
    };
    add(first);
    for (std::size_t next = 0; next < coupled.members().size(); ++next) {
      const CoupledTask& member = *coupled.members()[next];
      if (!member.has_several_hosts) continue;
      for (const HostId host : schedule_.hosts_of(schedule_.attempt(member.id))) add(host);
    }
  }

  // Makes `coupled_` the group of this host, unless it still is: a crowded host is mostly woken many times before any
  // task comes or goes.
  void take_up(HostId host) {
    if (hosts_[index_of(host)].gathered == coupled_gathering_) return;
    gather(coupled_, host, coupled_gathering_ = ++gatherings_);
  }

  // Plays the changes up to and including `last`, or about `most_changes` of them. True if none is left.
  bool play(CoupledHosts& coupled, Millis last, Millis now, std::int64_t most_changes) {
    Millis next_change = hosts_[index_of(coupled.hosts()[0])].next_change;
    for (std::int64_t changes = 0; next_change <= last && changes < most_changes;) {
      throw_if_stopped(stop_);
      const CoupledHosts::Played played = coupled.play(next_change, last, now, changes_between_checks);
      next_change = played.next_change;
      changes += played.changes;
      if (played.checkpoint_steps > 0) checkpoint_steps_ += played.checkpoint_steps;
      if (checkpoint_steps_ > 2 * most_recorded_checkpoints) refuse_checkpoints();
      for (const CoupledTask* member : coupled.members()) {
        if (member->changes_waited > most_slices_of_a_fragment) refuse_endless_slices(*member);
      }
    }
    for (const HostId host : coupled.hosts()) hosts_[index_of(host)].next_change = next_change;
    return next_change > last;
  }

  void catch_up(HostId first, Millis now) {
    if (hosts_[index_of(first)].is_unsettled) return;
    take_up(first);
    // After this many changes, a walk over all hosts to play them in parallel is cheap by comparison.
    const std::int64_t many_changes = 4 * std::ssize(hosts_);
    if (!play(coupled_, now, now, many_changes)) {
      play_all_before(now);
      take_up(first);
      play(coupled_, now, now, 1);
    }
    coupled_.take_completed(completed_);
    for (const HostId host : coupled_.hosts()) {
      hosts_[index_of(host)].is_unsettled = true;
      unsettled_.push_back(host);
    }
  }

  // Brings every lagging host up to just before `now`. This is done without threads too, so that whether a run meets a
  // limit does not depend on them.
  void play_all_before(Millis now) {
    coupled_gathering_ = outdated;
    std::vector<HostId> firsts;
    const std::uint64_t listing = ++gatherings_;
    for (std::size_t host = 0; host < hosts_.size(); ++host) {
      const HostProgress& state = hosts_[host];
      if (state.is_unsettled || state.next_change >= now || state.gathered == listing) continue;
      gather(coupled_, firsts.emplace_back(id_at<HostId>(host)), listing);
    }
    const std::uint64_t playing = ++gatherings_;
    const std::size_t parts = pool_ != nullptr ? std::min(firsts.size(), 8 * pool_->threads()) : 1;
    const auto play_part = [&](std::size_t part) {
      CoupledHosts coupled;
      for (std::size_t next = part * firsts.size() / parts; next < (part + 1) * firsts.size() / parts; ++next) {
        gather(coupled, firsts[next], playing);
        play(coupled, now - one_ms, now, INT64_MAX);
      }
    };
    pool_ != nullptr ? pool_->for_each(parts, play_part) : play_part(0);
  }

  // A recording does not say how fast an attempt went within a fragment, so the backlog needs its position noted.
  void note_positions(Millis now) {
    play_all_before(now);
    for (const auto& [id, member] : members_) schedule_.noted_positions[{now, id}] = member.runner.position_ms(now);
  }

  [[noreturn]] void refuse_checkpoints() const {
    throw InputError(fmt(
        "checkpointModels: the run has more than {} checkpoints under the scalingPolicy Perfect; "
        "checkpointInterval is {} ms",
        with_thousands(most_recorded_checkpoints), schedule_.checkpoints.value_or(CheckpointModel{}).interval.count()));
  }

  [[noreturn]] void refuse_endless_slices(const CoupledTask& member) const {
    throw InputError(
        fmt("a fragment of task {} lasts more than {} turns of BEST_EFFORT; check that its demand is in "
            "MHz, and updateIntervalLength in ms",
            schedule_.task(schedule_.attempt(member.id).task).id, with_thousands(most_slices_of_a_fragment)));
  }

  Schedule& schedule_;
  const Fleet& fleet_;
  std::stop_token stop_;
  ThreadPool* pool_;
  std::optional<YearlyWindow> window_ = yearly_window_of(*schedule_.trace);
  std::vector<HostProgress> hosts_;
  std::unordered_map<AttemptId, CoupledTask> members_;
  std::unordered_map<TaskId, Saved> saved_;
  EventQueue<HostId> wakes_;
  std::vector<HostId> unsettled_;
  std::vector<AttemptId> completed_;

  std::uint64_t gatherings_ = 0;
  std::atomic<std::int64_t> checkpoint_steps_ = 0;  // Counts only the attempts that were slowed.
  CoupledHosts coupled_;
  std::uint64_t coupled_gathering_ = outdated;
};

}  // namespace

std::unique_ptr<ProgressModel> make_perfect_progress(Schedule& schedule, const Fleet& fleet, std::stop_token stop,
                                                     ThreadPool* pool) {
  return std::make_unique<PerfectProgress>(schedule, fleet, std::move(stop), pool);
}

}  // namespace rackcast

#include "engine/engine.hpp"

#include <algorithm>
#include <utility>

#include "base/error.hpp"
#include "base/event_queue.hpp"
#include "base/huge_pages.hpp"
#include "base/text.hpp"
#include "engine/host_life.hpp"
#include "engine/progress_model.hpp"
#include "engine/task_life.hpp"
#include "schedule/filter/filter_scheduler.hpp"
#include "schedule/outages.hpp"
#include "schedule/slurm/slurm_scheduler.hpp"

namespace rackcast {
namespace {

constexpr std::int64_t longest_run_years = 20'000;
constexpr std::size_t most_fruitless_outages = 1'000'000;
// Beyond these two limits, memory would run out before the run ends.
constexpr std::size_t most_interruptions = 20'000'000;
constexpr std::size_t most_outage_events = 100'000'000;
// The limit for one task. Its end follows from a formula, but its power has to be replayed checkpoint by checkpoint.
constexpr std::int64_t most_checkpoints = 10'000'000;

class Engine final : public Dispatcher, public Submitter {
 public:
  Engine(const ScheduleInput& input, const Reporter& reporter, TaskSource* source, ThreadPool* pool,
         const DisciplineMaker& own = {})
      : input_(input),
        reporter_(reporter),
        source_(source),
        schedule_{.trace = input.tasks,
                  .checkpoints = input.checkpoints,
                  .starts_as_recorded = starts_as_recorded(input.policy),
                  .gpu_unit = gpu_unit_of(input.policy),
                  .has_site_limits = std::holds_alternative<SlurmPolicy>(input.policy),
                  .replay_end = input.replay_end()},
        fleet_(input),
        policy_(own ? make_scheduler(std::get<BatchPolicy>(input.policy), input, fleet_, *this, own)
                    : std::visit([&](const auto& policy) { return make_scheduler(policy, input, fleet_, *this); },
                                 input.policy)),
        progress_(input.scaling == Scaling::perfect ? make_perfect_progress(schedule_, fleet_, reporter.stop, pool)
                                                    : make_no_delay_progress(schedule_)),
        hosts_(fleet_, schedule_, *policy_),
        tasks_(schedule_, *policy_, source),
        outages_(input.failures, fleet_.size(), input.outage_seed.value_or(0)),
        outage_(outages_.next()) {
    const TimeShift* shift = time_shift_of(input.policy);
    if (outage_ || (shift != nullptr && shift->stopper)) attempts_on_.resize(fleet_.size());
    const std::size_t tasks = input.tasks->tasks.size();
    reserve_in_huge_pages(schedule_.attempts, tasks);
    reserve_in_huge_pages(schedule_.attempt_hosts, tasks);
    reserve_in_huge_pages(schedule_.service_changes, 3 * tasks);
  }

  Schedule run() && {
    for (std::uint64_t instants = 1;; ++instants) {
      run_instant();
      if (source_ != nullptr ? source_->is_done() : tasks_.all_finished()) break;
      progress_->settle(now_);
      now_ = next_instant();
      throw_if_stopped(reporter_.stop);
      if (instants % 4096 == 0) report_progress();
    }
    for (std::size_t id = 0; id < schedule_.attempts.size() && source_ != nullptr; ++id) {
      if (schedule_.attempts[id].ended == never) leave_hosts(id_at<AttemptId>(id), Outcome::cut_off);
    }
    for (std::size_t host = 0; host < fleet_.size(); ++host) {
      invariant(fleet_[id_at<HostId>(host)].tasks == 0, "every reservation is released by the end of the run");
    }
    schedule_.end = now_;
    return std::move(schedule_);
  }

  [[nodiscard]] const Task& task(TaskId id) const override { return schedule_.task(id); }
  TaskId submit(const Task& task) override { return tasks_.submit_added(task, now_); }

  Millis place(TaskId id, std::span<const HostId> hosts) override {
    invariant(std::cmp_equal(hosts.size(), task(id).node_count), "a task gets one host for each node");
    const auto attempt = id_at<AttemptId>(schedule_.attempts.size());
    schedule_.attempts.push_back({.task = id,
                                  .placed = now_,
                                  .first_host = schedule_.attempt_hosts.size(),
                                  .takes_whole_hosts = policy_->takes_whole_hosts(id)});
    for (const HostId host : hosts) schedule_.attempt_hosts.push_back(host);
    if (has_speedup_) schedule_.time_scales.push_back({.speedup = fleet_.speedup_of(hosts)});
    TaskRecord& record = schedule_.records[index_of(id)];
    const AttemptId previous = std::exchange(record.last_attempt, attempt);
    const bool is_placed = previous != no_attempt && schedule_.attempt(previous).ended == never;
    invariant(!is_placed && record.finished == never, "only a queued task is placed");
    (previous == no_attempt ? record.first_attempt : schedule_.attempts[index_of(previous)].next) = attempt;
    if (previous == no_attempt && schedule_.checkpoints) {
      schedule_.checkpoint_demands.resize(schedule_.records.size());
      schedule_.checkpoint_demands[index_of(id)] = peak_demand(task(id).profile);
    }

    Millis starts_at = now_;
    for (const HostId host : hosts) {
      starts_at = std::max(starts_at, hosts_.reserve(host, task(id), now_));
      if (!attempts_on_.empty()) attempts_on_[index_of(host)].push_back(attempt);
    }
    if (starts_at == now_) {
      start(attempt);
    } else {
      starts_.add(starts_at, attempt);
    }
    return starts_at;
  }

  void reject(TaskId id) override {
    schedule_.records[index_of(id)].is_unplaceable = true;
    tasks_.terminate(id, false, now_);
  }

  void reject_for_lack_of_power(TaskId id) override {
    schedule_.records[index_of(id)].lacks_power = true;
    reject(id);
  }

  void note_hold(TaskId id, Millis planned_start) override {
    if (index_of(id) >= schedule_.holds.size()) schedule_.holds.resize(index_of(id) + 1);
    schedule_.holds[index_of(id)] = planned_start - now_;
  }

  void pause_tasks_on(HostId host) override {
    interrupted_ = attempts_on_[index_of(host)];  // A copy, because an interruption changes the host's list.
    for (const AttemptId id : interrupted_) {
      if (schedule_.attempt(id).started != never) interrupt(id, Outcome::paused);
    }
  }

 private:
  // The steps of one millisecond, in the order that the model fixes.
  void run_instant() {
    hosts_.finish_boots(now_);
    while (const std::optional<AttemptId> id = starts_.take_due(now_, StillRuns{schedule_})) start(*id);
    progress_->collect_completed(now_, completing_);
    complete_attempts();
    while (const std::optional<AttemptId> id = time_limits_.take_due(now_, StillRuns{schedule_})) {
      leave_hosts(*id, Outcome::timed_out);
      tasks_.terminate(schedule_.attempt(*id).task, true, now_);
    }
    while (outage_ && next_outage_change() == now_) change_outage();
    policy_->prepare(now_);
    tasks_.submit_due(now_);
    do {
      complete_attempts();
      if (source_ != nullptr) source_->submit_due(now_, *this);
      policy_->dispatch(now_);
    } while (!completing_.empty() || (source_ != nullptr && source_->next_wake() <= now_));
    hosts_.switch_off_idle(now_);

    ServiceCounts counts = tasks_.counts();
    counts.hosts_down = hosts_.hosts_not_on();
    std::vector<ServiceChange>& changes = schedule_.service_changes;
    if (changes.empty() || changes.back().counts != counts) changes.push_back({now_, counts});
  }

  // With one `std::ranges::min` over a list of the eight times, the benchmark tasks-100k takes 2% longer.
  Millis next_instant() {
    Millis next = std::min(tasks_.next_submission(), progress_->next_wake());
    next = std::min(next, policy_->next_wake());
    next = std::min(next, hosts_.next_wake());
    next = std::min(next, starts_.next(StillRuns{schedule_}));
    next = std::min(next, time_limits_.next(StillRuns{schedule_}));
    if (outage_) next = std::min(next, next_outage_change());
    if (source_ != nullptr) next = std::min(next, source_->next_wake());
    if (next == never && is_in_outage_ && tasks_.counts().tasks_active == 0) {
      throw InputError(fmt("failureModels: an outage that begins at {} s never ends, so {} cannot run",
                           in_seconds(outage_->start), count_of(waiting_tasks(), "task")));
    }
    if (next > longest_run_years * one_year) {
      throw InputError(
          fmt("the run would last over {} years; check the workload's demands, checkpointModels and "
              "failureModels",
              with_thousands(longest_run_years)));
    }
    invariant(next > now_, "time moves on");
    return next;
  }

  void report_progress() const {
    const ServiceCounts& counts = tasks_.counts();
    reporter_.progress((counts.tasks_completed + counts.tasks_terminated) /
                       static_cast<double>(schedule_.records.size() + 1));
  }

  [[nodiscard]] std::size_t waiting_tasks() const { return static_cast<std::size_t>(tasks_.counts().tasks_pending); }

  void start(AttemptId id) {
    Attempt& attempt = schedule_.attempts[index_of(id)];
    const Task& started = task(attempt.task);
    invariant(attempt.started == never, "an attempt starts once");
    attempt.started = now_;
    fruitless_outages_ = 0;
    if (started.profile.fragments().empty()) {
      completing_.push_back(id);
    } else {
      progress_->start(id, now_);
      if (schedule_.checkpoints) refuse_countless_checkpoints(attempt, *schedule_.checkpoints);
      const Millis time_limit = policy_->time_limit_of(attempt.task, started, schedule_.scale_of(attempt).speedup);
      time_limits_.add(later_by(now_, std::max(time_limit, one_ms)), id);
    }
    tasks_.start(attempt.task, now_);
  }

  void refuse_countless_checkpoints(const Attempt& attempt, const CheckpointModel& model) const {
    const Millis work = schedule_.length_of(attempt);
    if (work / model.interval <= most_checkpoints) return;
    if ((steady_run_time(model, work) - work) / model.duration <= most_checkpoints) return;
    throw InputError(fmt("checkpointModels: task {} would write more than {} checkpoints; checkpointInterval is {} ms",
                         task(attempt.task).id, with_thousands(most_checkpoints), model.interval.count()));
  }

  void leave_hosts(AttemptId id, Outcome outcome) {
    Attempt& attempt = schedule_.attempts[index_of(id)];
    const Task& leaving = task(attempt.task);
    invariant(attempt.ended == never, "an attempt ends once");
    attempt.ended = now_;
    attempt.outcome = outcome;
    if (attempt.started != never && !leaving.profile.fragments().empty()) progress_->stop(id, now_);
    const std::span<const HostId> hosts = schedule_.hosts_of(attempt);
    for (const HostId host : hosts) {
      hosts_.release(host, leaving, now_);
      if (!attempts_on_.empty()) std::erase(attempts_on_[index_of(host)], id);
    }
    policy_->on_left(attempt.task, hosts, now_);
  }

  void complete_attempts() {
    if (completing_.empty()) return;
    for (const AttemptId id : completing_) {
      leave_hosts(id, Outcome::completed);
      tasks_.complete(schedule_.attempt(id).task, now_);
    }
    completing_.clear();
    tasks_.queue_released(now_);
  }

  void interrupt(AttemptId id, Outcome outcome) {
    if (++interruptions_ > most_interruptions) {
      throw InputError(
          fmt("tasks were interrupted more than {} times; check failureModels, maxNumFailures and "
              "taskStopper",
              with_thousands(most_interruptions)));
    }
    leave_hosts(id, outcome);
    const Attempt& attempt = schedule_.attempt(id);
    const bool was_running = attempt.started != never;
    if (outcome == Outcome::failed && ++schedule_.records[index_of(attempt.task)].failures >= input_.max_failures) {
      tasks_.terminate(attempt.task, was_running, now_);
    } else {
      tasks_.requeue(attempt.task, was_running, now_);
    }
  }

  [[nodiscard]] Millis next_outage_change() const { return is_in_outage_ ? outage_->end : outage_->start; }

  void change_outage() {
    is_in_outage_ = !is_in_outage_;
    if (is_in_outage_) {
      refuse_endless_outages();
      for (const HostId host : outage_->hosts) hosts_.go_down(host, now_);
      for (const HostId host : outage_->hosts) {
        interrupted_ = attempts_on_[index_of(host)];
        for (const AttemptId id : interrupted_) interrupt(id, Outcome::failed);
      }
    } else {
      for (const HostId host : outage_->hosts) hosts_.come_back(host, now_);
    }
    if (!outage_->hosts.empty()) policy_->on_outage(now_);
    if (!is_in_outage_) outage_ = outages_.next();
  }

  void refuse_endless_outages() {
    const bool is_fruitless = waiting_tasks() > 0 && tasks_.counts().tasks_active == 0;
    fruitless_outages_ = is_fruitless ? fruitless_outages_ + 1 : 0;
    if (fruitless_outages_ >= most_fruitless_outages) {
      throw InputError(fmt("failureModels: {} outages in a row left no time to start any of {}",
                           with_thousands(most_fruitless_outages), count_of(waiting_tasks(), "waiting task")));
    }
    outage_events_ += 1 + outage_->hosts.size();
    if (outage_events_ > most_outage_events) {
      throw InputError(fmt("failureModels: the run has more than {} outages and failures of hosts in its first {} s",
                           with_thousands(most_outage_events), in_seconds(now_)));
    }
  }

  const ScheduleInput& input_;
  const Reporter& reporter_;
  TaskSource* source_;
  bool has_speedup_ = input_.has_speedup();
  Millis now_{0};
  Schedule schedule_;
  Fleet fleet_;
  std::unique_ptr<Policy> policy_;
  std::unique_ptr<ProgressModel> progress_;
  HostLife hosts_;
  TaskLife tasks_;

  EventQueue<AttemptId> starts_;  // The starts of attempts that wait for a host to boot.
  EventQueue<AttemptId> time_limits_;
  std::vector<AttemptId> completing_;

  OutageStream outages_;
  std::optional<TimedOutage> outage_;  // The current outage, or else the next.
  bool is_in_outage_ = false;
  std::vector<std::vector<AttemptId>> attempts_on_;  // By host. Empty if nothing can interrupt a task.
  std::vector<AttemptId> interrupted_;
  std::size_t interruptions_ = 0;
  std::size_t fruitless_outages_ = 0;
  std::size_t outage_events_ = 0;
};

}  // namespace

Schedule make_schedule(const ScheduleInput& input, const Reporter& reporter, TaskSource* source, ThreadPool* pool) {
  return Engine(input, reporter, source, pool).run();
}

Schedule make_schedule(const ScheduleInput& input, const Reporter& reporter, const DisciplineMaker& own) {
  return Engine(input, reporter, nullptr, nullptr, own).run();
}

}  // namespace rackcast

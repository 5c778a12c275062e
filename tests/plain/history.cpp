#include "plain/history.hpp"

#include <algorithm>
#include <cmath>

#include "plain/passes.hpp"
#include "plain/power_plans.hpp"
#include "plain/signals.hpp"
#include "plain/slurm_pass.hpp"
#include "schedule/outages.hpp"

namespace rackcast::testing::plain {
namespace {

// Takes the steps of one millisecond in the model's order, then jumps to the next in which anything can happen.
class Clock {
 public:
  explicit Clock(const Scenario& scenario)
      : world_(scenario),
        shift_(time_shift_of(scenario.policy)),
        draw_(static_cast<std::uint64_t>(scenario.seed)),
        outages_(scenario.failures, world_.hosts.size(), scenario.seed),
        outage_(outages_.next()) {
    if (const auto* policy = std::get_if<SlurmPolicy>(&scenario.policy)) slurm_.emplace(world_, *policy);
  }

  std::optional<History> run(std::size_t max_stretches) {
    const Millis window_from = end_of_stragglers(*world_.scenario.workload.tasks);
    history_.stretches.push_back({Millis{0}, Millis{0}, rates_of(world_)});
    while (history_.stretches.size() < max_stretches) {
      if (world_.now > Millis{0} && world_.now % world_.scenario.exports.interval == Millis{0}) take_sample();
      end_boots();
      end_work();
      begin_checkpoints();
      apply_outages();
      if (shift_ != nullptr) follow_signals();
      submit();
      run_passes();
      switch_idle_hosts_off();
      if (world_.now == window_from) history_.trace_ms_after_stragglers = positions();
      if (world_.now == last_submission(world_.scenario)) history_.trace_ms_at_last_submission = positions();
      if (std::ranges::all_of(world_.tasks, &TaskState::has_ended)) {
        take_sample();
        split_stretch_at(world_.now - quarter_hour);
        split_stretch_at(last_submission(world_.scenario) - quarter_hour);
        history_.boots = world_.boots;
        history_.unplaceable = world_.unplaceable;
        return std::move(history_);
      }
      advance();
    }
    return std::nullopt;
  }

 private:
  [[nodiscard]] Indices tasks_in(Stage stage) const {
    Indices found;
    for (std::size_t task = 0; task < world_.tasks.size(); ++task) {
      if (world_.tasks[task].stage == stage) found.push_back(task);
    }
    return found;
  }

  [[nodiscard]] std::size_t parents_in(Stage stage, std::size_t task) const {
    return static_cast<std::size_t>(std::ranges::count(world_.parents[task], stage,
                                                       [&](std::size_t parent) { return world_.tasks[parent].stage; }));
  }

  [[nodiscard]] bool is_ready(std::size_t task) const {
    return parents_in(Stage::completed, task) == world_.parents[task].size();
  }

  void take_sample() {
    const std::size_t first = history_.samples.empty() ? 0 : history_.samples.back().end_stretch;
    history_.samples.push_back({world_.now, first, history_.stretches.size(), world_.tasks, world_.hosts});
    for (HostState& host : world_.hosts) host.tasks_failed = host.tasks_terminated = 0;
  }

  [[nodiscard]] std::vector<double> positions() const {
    std::vector<double> trace_ms;
    for (std::size_t task = 0; task < world_.tasks.size(); ++task) {
      const TaskState& state = world_.tasks[task];
      const bool has_position = state.stage == Stage::running || state.stage == Stage::completed;
      trace_ms.push_back(world_.trace_ms(task, has_position ? state.position : state.saved));
    }
    return trace_ms;
  }

  void split_stretch_at(Millis time) {
    std::vector<Stretch>& stretches = history_.stretches;
    const auto crossing =
        std::ranges::find_if(stretches, [&](const Stretch& one) { return one.from < time && time < one.to; });
    if (crossing == stretches.end()) return;
    const auto index = static_cast<std::size_t>(crossing - stretches.begin());
    Stretch rest{time, std::exchange(crossing->to, time), crossing->rates};
    stretches.insert(crossing + 1, std::move(rest));
    for (Sample& sample : history_.samples) {
      if (sample.first_stretch > index) ++sample.first_stretch;
      if (sample.end_stretch > index) ++sample.end_stretch;
    }
  }

  void end_boots() {
    for (HostState& host : world_.hosts) {
      if (host.mode == Mode::booting && host.boot_end == world_.now) switch_on(host);
    }
    for (const std::size_t task : tasks_in(Stage::placed)) world_.start_if_hosts_are_on(task);
  }

  void switch_on(HostState& host) const {
    host.mode = Mode::on;
    host.boot_time = world_.now;
    host.idle_since = world_.now;
  }

  void end_checkpoint(TaskState& state) const {
    state.checkpoint_left_ms.reset();
    state.saved = state.position;
    const double gap_ms = std::floor(in_ms(state.checkpoint_gap) * world_.scenario.checkpoints->interval_scaling);
    state.checkpoint_gap = gap_ms == 0 ? never : millis_or_never(gap_ms);
    state.checkpoint_due = later_by(world_.now, state.checkpoint_gap);
  }

  void end_work() {
    for (const std::size_t task : tasks_in(Stage::running)) {
      TaskState& state = world_.tasks[task];
      const std::size_t fragments = state.steps.size();
      if (state.checkpoint_left_ms && *state.checkpoint_left_ms <= tolerance_ms) end_checkpoint(state);
      if (state.position.fragment < fragments && state.position.left_ms <= tolerance_ms) {
        state.position = world_.start_of_fragment(task, state.position.fragment + 1);
      }
      if (state.position.fragment == fragments) {
        world_.leave_hosts(task);
        state.stage = Stage::completed;
        state.finish = world_.now;
      } else if (world_.now - *state.start >= world_.time_limit(task)) {
        for (const std::size_t host : state.hosts) ++world_.hosts[host].tasks_terminated;
        state.saved = state.position;
        world_.leave_hosts(task);
        world_.terminate(task);
      }
    }
    for (const std::size_t task : tasks_in(Stage::blocked)) {
      if (is_ready(task)) world_.join_queue(task);
    }
  }

  [[nodiscard]] double unsaved_ms(std::size_t task) const {
    return world_.own_ms(task, world_.tasks[task].position) - world_.own_ms(task, world_.tasks[task].saved);
  }

  void begin_checkpoints() {
    for (const std::size_t task : tasks_in(Stage::running)) {
      TaskState& state = world_.tasks[task];
      if (state.checkpoint_due != world_.now) continue;
      if (unsaved_ms(task) <= tolerance_ms) {
        state.checkpoint_due = later_by(world_.now, state.checkpoint_gap);
        continue;
      }
      state.checkpoint_due = never;
      state.checkpoint_left_ms = in_ms(world_.scenario.checkpoints->duration);
      state.checkpoint_delay_ms = state.checkpoint_delay_ms + exactly(*state.checkpoint_left_ms);
    }
  }

  void fail(std::size_t task) {
    TaskState& state = world_.tasks[task];
    if (state.stage == Stage::running) state.failure_delay_ms = state.failure_delay_ms + rounded(unsaved_ms(task));
    const bool is_last_failure = ++state.failures >= world_.scenario.max_failures;
    for (const std::size_t host : state.hosts) {
      ++world_.hosts[host].tasks_failed;
      if (is_last_failure) ++world_.hosts[host].tasks_terminated;
    }
    world_.leave_hosts(task);
    if (is_last_failure) {
      world_.terminate(task);
    } else {
      world_.join_queue(task);
    }
  }

  [[nodiscard]] Millis next_outage_change() const {
    if (!outage_) return never;
    return is_in_outage_ ? outage_->end : outage_->start;
  }

  void apply_outages() {
    while (next_outage_change() == world_.now) {
      for (const auto victim : outage_->hosts) {
        HostState& host = world_.hosts[static_cast<std::size_t>(victim)];
        if (is_in_outage_) {
          switch_on(host);
        } else {
          host.mode = Mode::down;
          while (!host.tasks.empty()) fail(host.tasks.front());
        }
        world_.plans_are_void = true;
        world_.ask_for_pass();
      }
      if (is_in_outage_) outage_ = outages_.next();
      is_in_outage_ = !is_in_outage_;
    }
  }

  void pause_tasks(const Site& site) {
    for (std::size_t host = site.hosts.first; host < site.hosts.end(); ++host) {
      for (const std::size_t task : Indices(world_.hosts[host].tasks)) {
        TaskState& state = world_.tasks[task];
        if (state.stage != Stage::running) continue;
        world_.leave_hosts(task);
        ++state.pauses;
        state.saved = state.position;
        world_.join_queue(task);
      }
    }
  }

  void follow_signals() {
    for (std::size_t site = 0; site < world_.topology.sites.size(); ++site) {
      const Series* trace = steering_trace(world_.topology, site, shift_->signal);
      if (trace == nullptr) continue;
      const Reading reading(*trace, world_.scenario.workload.time_zero, world_.now);
      if (!reading.row_begins) continue;
      world_.ask_for_pass();
      if (shift_->stopper && reading.is_high(*shift_->stopper)) pause_tasks(world_.topology.sites[site]);
    }
    for (const std::size_t task : world_.queue) {
      if (latest_start(world_, task) == world_.now) world_.ask_for_pass();
    }
  }

  void submit() {
    for (const std::size_t task : tasks_in(Stage::unsubmitted)) {
      const Task& spec = world_.specs[task];
      if (spec.submission != world_.now) continue;
      const auto fits = [&](const auto& policy) {
        return !world_.take_hosts(task, hosts_that_could_hold(world_, policy, task)).empty();
      };
      world_.tasks[task].stage = Stage::blocked;
      if (parents_in(Stage::terminated, task) > 0) {
        world_.terminate(task);
      } else if ((!world_.is_filtering() || spec.node_count > 1) && !std::visit(fits, world_.scenario.policy)) {
        if (is_ready(task)) world_.tasks[task].ready = world_.now;
        ++world_.unplaceable;
        world_.terminate(task);
      } else if (is_ready(task)) {
        world_.join_queue(task);
      }
    }
  }

  void run_passes() {
    for (const std::size_t task : tasks_in(Stage::queued)) {
      const bool is_held = !std::ranges::contains(world_.queue, task);
      if (is_held && world_.tasks[task].planned_start == world_.now) world_.join_queue(task);
    }
    if (std::ranges::contains(budget_changes_, world_.now)) world_.ask_for_pass();
    for (const std::size_t task : world_.queue) {
      const auto& reservation = world_.tasks[task].reservation;
      if (reservation && reservation->time == world_.now) world_.ask_for_pass();
      if (starts_as_recorded(world_.scenario.policy) && due_time(world_, task) == world_.now) world_.ask_for_pass();
    }
    if (slurm_) slurm_->begin_instant();
    while (world_.pass_due == world_.now) {
      world_.pass_due = never;
      if (slurm_) {
        slurm_->run_pass();
      } else if (world_.batch() != nullptr) {
        run_batch_pass(world_, *world_.batch());
      } else {
        run_filter_pass(world_, std::get<FilterPolicy>(world_.scenario.policy), draw_);
      }
      world_.task_has_left = false;
      world_.plans_are_void = false;
      end_work();  // Of tasks without length.
    }
  }

  [[nodiscard]] static Millis switch_off_time(const HostState& host) {
    if (!host.hardware().sleep || host.mode != Mode::on || !host.tasks.empty()) return never;
    return host.idle_since + host.hardware().sleep->idle;
  }

  void switch_idle_hosts_off() {
    for (HostState& host : world_.hosts) {
      if (switch_off_time(host) <= world_.now) host.mode = Mode::off;
    }
  }

  [[nodiscard]] static double& work_left_ms(TaskState& state) {
    return state.checkpoint_left_ms ? *state.checkpoint_left_ms : state.position.left_ms;
  }

  [[nodiscard]] Millis next_instant(const Rates& rates) {
    const Millis now = world_.now;
    Millis next = never;
    const auto consider = [&](Millis time) { next = time > now && time < next ? time : next; };
    const auto consider_multiple = [&](Millis step) { consider(round_up(now + one_ms, step)); };

    consider_multiple(world_.scenario.exports.interval);
    consider_multiple(quarter_hour);
    consider(world_.pass_due);
    consider(next_outage_change());
    for (const Millis change : budget_changes_) consider(change);
    if (slurm_) consider(slurm_->next_instant());
    for (const Site& site : world_.topology.sites) {
      for (const Series* trace : {site.carbon.get(), site.price.get(), site.budget.trace.get()}) {
        if (trace != nullptr) consider(Reading(*trace, world_.scenario.workload.time_zero, now).row_end);
      }
      for (const Plant& plant : site.plants) {
        consider(Reading(*plant.trace, world_.scenario.workload.time_zero - plant.trace_delay, now).row_end);
      }
    }
    for (const HostState& host : world_.hosts) {
      consider(host.mode == Mode::booting ? host.boot_end : switch_off_time(host));
      for (const DevicePool* pool : {&host.hardware().cpu, &host.hardware().gpu}) {
        if (pool->distribution == Distribution::best_effort && host.tasks.size() > 1)
          consider_multiple(pool->time_slice);
      }
    }
    for (std::size_t task = 0; task < world_.tasks.size(); ++task) {
      TaskState& state = world_.tasks[task];
      consider(world_.specs[task].submission);
      if (state.stage == Stage::queued) consider(latest_start(world_, task));
      if (state.stage == Stage::queued && starts_as_recorded(world_.scenario.policy)) consider(due_time(world_, task));
      if (state.planned_start) consider(*state.planned_start);
      if (state.reservation) consider(state.reservation->time);
      if (state.stage != Stage::running) continue;
      consider(state.checkpoint_due);
      consider(later_by(*state.start, world_.time_limit(task)));
      if (const double speed = rates.tasks[task].speed; speed > 0) {
        consider(later_by(now, millis_or_never(std::ceil((work_left_ms(state) - tolerance_ms) / speed))));
      }
    }
    return next;
  }

  void advance() {
    Rates rates = rates_of(world_);
    const Millis next = next_instant(rates);
    for (const std::size_t task : tasks_in(Stage::running)) {
      work_left_ms(world_.tasks[task]) -= rates.tasks[task].speed * in_ms(next - world_.now);
    }
    if (slurm_) slurm_->charge(next - world_.now);
    history_.stretches.push_back({world_.now, next, std::move(rates)});
    world_.now = next;
  }

  World world_;
  std::vector<Millis> budget_changes_ = budget_changes(world_);
  std::optional<PlainSlurm> slurm_;
  const TimeShift* shift_;
  SplitMix64 draw_;
  OutageStream outages_;
  std::optional<TimedOutage> outage_;
  bool is_in_outage_ = false;
  History history_;
};

}  // namespace

std::optional<History> history_of(const Scenario& scenario, std::size_t max_stretches) {
  return Clock(scenario).run(max_stretches);
}

}  // namespace rackcast::testing::plain

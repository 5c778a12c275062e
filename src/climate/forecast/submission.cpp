#include "climate/forecast/submission.hpp"

#include <algorithm>
#include <array>
#include <set>

#include "base/huge_pages.hpp"
#include "base/text.hpp"

namespace rackcast {
namespace {

constexpr std::size_t most_slots_in_a_run = 3 * most_workflow_jobs;
// A task of a machine takes many times the memory of a slot.
constexpr std::size_t most_repeats_on_a_machine = 1'000'000;
constexpr std::int64_t longest_forecast_years = 10'000;

}  // namespace

Submission::Submission(const SubmissionPlan& plan, const Timings& timings, Draws& draws, const std::stop_token& stop)
    : plan_(plan),
      timings_(timings),
      draws_(draws),
      stop_(stop),
      states_(plan.workflow.jobs.size()),
      unfinished_(states_.size()),
      singles_(plan.limits.size()),
      held_(plan.limits.size()),
      last_pack_(plan.wrappers.size(), never),
      loads_(plan.platform_count) {
  // With room for some retrials.
  reserve_in_huge_pages(run_.attempts, states_.size() + states_.size() / 4);
  packers_.reserve(plan.wrappers.size());
  for (const WrapperPlan& wrapper : plan.wrappers) {
    throw_if_stopped(stop);
    packers_.emplace_back(plan, wrapper, states_);
  }
  for (JobIndex job = 0; job < plan.start.is_done.size(); ++job) {
    if (plan.start.is_done[job]) take_from_the_past(job);
  }
  for (const std::vector<RunningJob>& jobs : plan.start.running) resume(jobs);
  for (JobIndex job = 0; job < states_.size(); ++job) {
    throw_if_stopped(stop);
    states_[job].unmet_parents = static_cast<std::uint32_t>(plan.workflow.parents[job].size());
    if (states_[job].unmet_parents == 0 && !states_[job].is_taken) make_ready(job);
  }
  for (JobIndex job = 0; job < plan.start.is_done.size(); ++job) {
    if (states_[job].has_started) release_children(job, true);
    if (!plan.start.is_done[job]) continue;
    --unfinished_;
    release_children(job, false);
  }
}

void Submission::take_from_the_past(JobIndex job) {
  states_[job].is_taken = true;
  states_[job].has_started = true;
  if (const auto wrapper = plan_.of(job).wrapper) packers_[*wrapper].release(job);
}

// Opens a batch job whose jobs began before time 0.
void Submission::resume(std::span<const RunningJob> jobs) {
  const std::uint32_t index = vacant_batch_job();
  BatchJob& batch_job = batch_jobs_[index];
  batch_job.number = submitted_batch_jobs_++;
  for (const RunningJob& running : jobs) {
    take_from_the_past(running.job);
    const Millis run_time = draws_.run_time_beyond(running.job, running.elapsed);
    JobSlot& slot = batch_job.slots.emplace_back(JobSlot{{.job = running.job, .chain = batch_job.next_slot}});
    slot.times_out = run_time > running.wallclock;
    slot.offset = Millis{0};
    slot.length = std::min(run_time, running.wallclock);
    slot.started = -running.elapsed;
    slot.queue = running.queue;
    batch_job.submitted = std::min(batch_job.submitted, slot.started - slot.queue);
    events_.push({slot.started + slot.length, batch_job.number, batch_job.next_slot++, index, 0});
  }
  batch_job.running_slots = batch_job.next_slot;
  ++load_of(batch_job).total;
  ++open_batch_jobs_;
}

Millis Submission::next_wake() const {
  if (is_done()) return never;
  return events_.empty() ? next_round_ : std::min(next_round_, events_.top().time);
}

void Submission::advance(Millis now) {
  if (now > longest_forecast_years * one_year) {
    throw InputError(fmt("the experiment would last over {} years; check its run times and waits",
                         with_thousands(longest_forecast_years)));
  }
  for (Millis due = next_wake(); due <= now; due = next_wake()) {
    play_events(due);
    if (next_round_ <= due && !is_done()) play_round(due);
  }
}

void Submission::play_events(Millis until) {
  while (!events_.empty() && events_.top().time <= until) {
    throw_if_stopped(stop_);
    const Event event = events_.top();
    events_.pop();
    if (event.slot == end_of_retry_delay) {
      --delayed_retries_;
      give_back(event.batch_job);
    } else if (event.restarts != batch_jobs_[event.batch_job].restarts) {
      continue;
    } else if (event.slot == whole_batch_job) {
      start(event.batch_job, event.time);
    } else {
      end_slot(event.batch_job, event.slot, event.time);
    }
    ask_for_round(event.time);
  }
}

void Submission::ask_for_round(Millis now) {
  if (unsubmitted_ready_ > 0 && next_round_ > now) next_round_ = std::min(next_round_, round_up(now, plan_.round));
}

void Submission::play_round(Millis now) {
  next_round_ = never;
  for (std::size_t wrapper = 0; wrapper < packers_.size(); ++wrapper) submit_packs(wrapper, now);
  submit_singles(now);
  // Unless nothing else is left to run, a held pack may still grow.
  if (open_batch_jobs_ == 0 && delayed_retries_ == 0 && next_round_ == never) submit_held_singly(now);
}

// Those that a limit keeps back stay with their wrapper, which judges them afresh in the next round.
void Submission::submit_held_singly(Millis now) {
  std::erase_if(newly_ready_in_wrappers_, [&](JobIndex job) {
    if (states_[job].is_taken) return true;
    if (!packers_[*plan_.of(job).wrapper].allows_fewer()) return false;
    queue_single(job, held_);
    return true;
  });
  while (const std::optional<JobIndex> job = pop_first_with_room(held_)) {
    if (states_[*job].is_taken) continue;
    packers_[*plan_.of(*job).wrapper].release(*job);
    submit(std::array{PackedJob{*job}}, now);
  }
  if (unsubmitted_ready_ > 0) next_round_ = now + plan_.round;
  if (open_batch_jobs_ > 0) return;
  invariant(!newly_ready_in_wrappers_.empty(), "an unfinished workflow has a job that is ready");
  const JobIndex stuck = newly_ready_in_wrappers_.front();
  run_.obstacle =
      fmt("{} waited for ever: {} has fewer jobs to pack than its MIN_WRAPPED, and its POLICY is not flexible",
          plan_.workflow.job_name(stuck), plan_.wrappers[*plan_.of(stuck).wrapper].path);
}

bool Submission::has_room(std::uint32_t limits) const {
  const JobLimits& most = plan_.limits[limits];
  return loads_[most.platform].total < most.total && loads_[most.platform].waiting < most.waiting;
}

Submission::PlatformLoad& Submission::load_of(const BatchJob& batch_job) {
  return loads_[plan_.limits[plan_.of(batch_job.slots.front().job).limits].platform];
}

void Submission::submit_packs(std::size_t wrapper, Millis now) {
  const bool is_vertical = plan_.wrappers[wrapper].type == WrapperType::vertical;
  while (const std::optional<JobIndex> first = packers_[wrapper].next_first_job()) {
    if (!is_vertical && last_pack_[wrapper] == now) {
      next_round_ = now + plan_.round;
      return;
    }
    if (!has_room(plan_.of(*first).limits)) return;
    packers_[wrapper].try_pack(pack_);
    if (pack_.empty()) continue;
    last_pack_[wrapper] = now;
    submit(pack_, now);
  }
}

std::optional<JobIndex> Submission::pop_first_with_room(std::vector<SingleQueue>& queues) const {
  SingleQueue* first = nullptr;
  for (std::uint32_t limits = 0; limits < queues.size(); ++limits) {
    if (queues[limits].empty() || !has_room(limits)) continue;
    if (first == nullptr || queues[limits].top() < first->top()) first = &queues[limits];
  }
  if (first == nullptr) return std::nullopt;
  const auto job = static_cast<JobIndex>(first->top());
  first->pop();
  return job;
}

void Submission::submit_singles(Millis now) {
  while (unsubmitted_ready_ > 0) {
    const std::optional<JobIndex> job = pop_first_with_room(singles_);
    if (!job) return;
    submit(std::array{PackedJob{*job}}, now);
  }
}

std::uint32_t Submission::vacant_batch_job() {
  if (vacant_.empty()) {
    batch_jobs_.emplace_back();
    return static_cast<std::uint32_t>(batch_jobs_.size() - 1);
  }
  const std::uint32_t index = vacant_.back();
  vacant_.pop_back();
  batch_jobs_[index].slots.clear();
  return index;
}

void Submission::submit(std::span<const PackedJob> pack, Millis now) {
  throw_if_stopped(stop_);
  submitted_slots_ += pack.size();
  if (submitted_slots_ > most_slots_in_a_run) {
    throw InputError(
        fmt("a run would submit more than {}; check WALLCLOCK and RETRIALS", count_of(most_slots_in_a_run, "job")));
  }
  const std::uint32_t section = plan_.workflow.jobs[pack.front().job].section;
  const bool waits_for_machine = plan_.sections[section].queues && !timings_.sections[section].waits;
  if (waits_for_machine && submitted_slots_ > states_.size() + most_repeats_on_a_machine) {
    throw InputError(fmt("a run on a machine would submit more than {} again; check WALLCLOCK and RETRIALS",
                         count_of(most_repeats_on_a_machine, "job")));
  }
  const std::uint32_t index = vacant_batch_job();
  BatchJob& batch_job = batch_jobs_[index];
  batch_job = {.slots = std::move(batch_job.slots),
               .number = submitted_batch_jobs_++,
               .submitted = now,
               .last_finish = now,
               .is_on_machine = waits_for_machine};
  for (const PackedJob& packed : pack) {
    if (states_[packed.job].unmet_parents == 0) --unsubmitted_ready_;
    states_[packed.job].is_taken = true;
  }
  // In a history, a wrapped job that ends as it starts would hide the wait of those that start with it.
  const Millis shortest = waits_for_machine || pack.size() > 1 ? one_ms : Millis{0};
  batch_job.time_limit = draw_timetable(plan_, pack, states_, shortest, draws_, batch_job.slots);
  submitted_slots_ += batch_job.slots.size() - pack.size();
  PlatformLoad& load = load_of(batch_job);
  ++load.total;
  ++load.waiting;
  ++open_batch_jobs_;
  if (waits_for_machine) {
    for_machine_.push_back(index);
  } else {
    events_.push(
        {std::min(never - one_ms, now + draws_.wait(pack.front().job)), batch_job.number, whole_batch_job, index, 0});
  }
}

void Submission::start(std::uint32_t index, Millis now) {
  BatchJob& batch_job = batch_jobs_[index];
  --load_of(batch_job).waiting;
  batch_job.started = now;
  batch_job.next_slot = 0;
  begin_due_slots(index, now);
}

// Every slot begins with its batch job or at the end of another slot, so a beginning needs no event of its own.
void Submission::begin_due_slots(std::uint32_t index, Millis now) {
  BatchJob& batch_job = batch_jobs_[index];
  for (; batch_job.next_slot < batch_job.slots.size(); ++batch_job.next_slot) {
    JobSlot& slot = batch_job.slots[batch_job.next_slot];
    if (slot.offset > now - batch_job.started) return;
    slot.started = now;
    slot.queue = slot.is_retry_in_place ? Millis{0} : now - batch_job.last_finish;
    ++batch_job.running_slots;
    events_.push({now + slot.length, batch_job.number, batch_job.next_slot, index, batch_job.restarts});
    if (!std::exchange(states_[slot.job].has_started, true)) release_children(slot.job, true);
  }
}

void Submission::record(std::uint32_t index, JobSlot& slot, Millis now, AttemptEnd end) {
  BatchJob& batch_job = batch_jobs_[index];
  const double power_w = timings_.sections[plan_.workflow.jobs[slot.job].section].power_w;
  run_.attempts.push_back({.job = slot.job,
                           .batch_number = batch_job.number,
                           .submit = slot.is_retry_in_place ? slot.started : batch_job.submitted,
                           .start = slot.started,
                           .finish = now,
                           .queue = slot.queue,
                           .energy_j = power_w * in_seconds(now - slot.started),
                           .end = slot.is_settled ? AttemptEnd::repeated : end,
                           .is_wrapped = batch_job.slots.size() > 1});
  if (!slot.is_settled && end != AttemptEnd::interrupted) batch_job.last_finish = now;
  slot.started = never;
  --batch_job.running_slots;
}

void Submission::end_slot(std::uint32_t index, std::uint32_t slot, Millis now) {
  BatchJob& batch_job = batch_jobs_[index];
  JobSlot& ended = batch_job.slots[slot];
  record(index, ended, now, ended.times_out ? AttemptEnd::timed_out : AttemptEnd::completed);
  if (ended.times_out) {
    fail(ended, now, false);
  } else if (!std::exchange(ended.is_settled, true)) {
    --unfinished_;
    release_children(ended.job, false);
  }
  begin_due_slots(index, now);
  if (batch_job.running_slots == 0) close(index);
}

void Submission::close(std::uint32_t index) {
  BatchJob& batch_job = batch_jobs_[index];
  batch_job.is_over = true;
  --load_of(batch_job).total;
  --open_batch_jobs_;
  for (const JobSlot& slot : batch_job.slots) {
    if (!slot.is_settled && !slot.is_retried_in_place) give_back(slot.job);
  }
  // A machine may still report on its own.
  if (!batch_job.is_on_machine) vacant_.push_back(index);
}

void Submission::on_started(std::uint32_t index, Millis now) {
  if (batch_jobs_[index].is_over) return;
  start(index, now);
  ask_for_round(now);
}

void Submission::on_requeued(std::uint32_t index, Millis now) {
  play_events(now);
  BatchJob& batch_job = batch_jobs_[index];
  if (batch_job.running_slots == 0) return;
  ++batch_job.restarts;
  ++load_of(batch_job).waiting;
  std::size_t interrupted_jobs = 0;
  for (JobSlot& slot : batch_job.slots) {
    if (slot.started == never) continue;
    if (!slot.is_settled) ++interrupted_jobs;
    record(index, slot, now, AttemptEnd::interrupted);
  }
  // A job's wait is shortened by the end of another in its wrapper, but not by that of its own earlier attempt.
  if (interrupted_jobs > 1) batch_job.last_finish = now;
}

void Submission::on_terminated(std::uint32_t index, Millis now) {
  on_requeued(index, now);
  BatchJob& batch_job = batch_jobs_[index];
  if (batch_job.is_over) return;
  --load_of(batch_job).waiting;
  std::optional<std::uint32_t> stage;
  std::set<std::uint32_t> failed_chains;
  for (JobSlot& slot : batch_job.slots) {
    if (slot.is_settled || slot.offset == never) continue;
    if (!stage) stage = slot.stage;
    if (slot.stage == stage && failed_chains.insert(slot.chain).second) fail(slot, now, true);
  }
  close(index);
  ask_for_round(now);
}

void Submission::release_children(JobIndex job, bool by_start) {
  for (const JobLink child : plan_.workflow.children[job]) {
    if ((child.needs_only_start != 0) != by_start) continue;
    JobState& state = states_[child.job];
    --state.unmet_parents;
    if (state.is_taken) continue;
    if (state.unmet_parents == 0) {
      make_ready(child.job);
    } else if (const auto wrapper = plan_.of(child.job).wrapper) {
      packers_[*wrapper].on_parent_met(child.job);
    }
  }
}

void Submission::make_ready(JobIndex job) {
  ++unsubmitted_ready_;
  if (const auto wrapper = plan_.of(job).wrapper) {
    packers_[*wrapper].on_ready(job);
    newly_ready_in_wrappers_.push_back(job);
  } else {
    states_[job].is_taken = true;
    queue_single(job, singles_);
  }
}

// Sections written later go first.
void Submission::queue_single(JobIndex job, std::vector<SingleQueue>& queues) const {
  queues[plan_.of(job).limits].push(std::uint64_t{~plan_.workflow.jobs[job].section} << 32U | job);
}

void Submission::give_back(JobIndex job) {
  states_[job].is_taken = false;
  if (const auto wrapper = plan_.of(job).wrapper) packers_[*wrapper].on_returned(job);
  if (states_[job].unmet_parents == 0) make_ready(job);
}

void Submission::fail(JobSlot& slot, Millis now, bool by_machine) {
  if (std::exchange(slot.is_settled, true)) return;
  const SectionPlan& section = plan_.of(slot.job);
  const std::int64_t failures = ++states_[slot.job].failures;
  if (failures > section.retrials) {
    if (!run_.obstacle.empty()) return;
    std::string cause = fmt("outlasted its WALLCLOCK of {}", wallclock_text(section.wallclock));
    if (slot.length < section.wallclock)
      cause = "was ended by the time limit of its wrapper, which retries had used up";
    if (by_machine) cause = "was ended by the machine, after failures or because it did not fit";
    run_.obstacle = fmt("{} {}, and had no retrial left (RETRIALS is {})", plan_.workflow.job_name(slot.job), cause,
                        section.retrials);
    return;
  }
  if (slot.is_retried_in_place) return;
  draws_.draw_again(slot.job);
  if (const Millis delay = section.retry_delay.after(failures); delay > Millis{0}) {
    ++delayed_retries_;
    events_.push({std::min(never - one_ms, now + delay), 0, end_of_retry_delay, slot.job, 0});
  } else {
    give_back(slot.job);
  }
}

PlayedRun play_with_waits(const SubmissionPlan& plan, const Timings& timings, Draws& draws,
                          const std::stop_token& stop) {
  Submission submission(plan, timings, draws, stop);
  while (!submission.is_done()) submission.advance(submission.next_wake());
  return std::move(submission).finish();
}

}  // namespace rackcast

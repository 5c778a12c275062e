#include "schedule/slurm/slurm_state.hpp"

#include <algorithm>
#include <span>
#include <utility>

namespace rackcast {

SlurmState::SlurmState(const SlurmPolicy& policy, const ScheduleInput& input, const Fleet& fleet,
                       Dispatcher& dispatcher)
    : policy_(policy),
      tasks_(*input.tasks),
      fleet_(fleet),
      dispatcher_(dispatcher),
      has_speedup_(input.has_speedup()),
      calendar_(policy, input),
      layout_(policy, input, calendar_),
      choice_(input, fleet),
      occupancy_(tasks_, fleet),
      associations_(policy, tasks_),
      counters_(associations_.all()),
      priorities_(policy, associations_.all(), layout_.total(), (*input.policy_references).own_time_zero),
      jobs_(tasks_.tasks.size()),
      running_in_array_(tasks_.arrays.size()),
      queue_([this](TaskId id) { return place_of(id); }),
      wanted_(fleet.size()) {
  if (input.policy_budgets.has_value()) power_.emplace(input, dispatcher, policy.power.estimate);
  if (policy.power.shift) planned_starts_.emplace(*policy.power.shift, input, dispatcher);
}

const QosRules& SlurmState::qos_named(std::string_view name) const {
  static const QosRules unlisted;
  const auto found = std::ranges::find(policy_.qos, name, &QosRules::name);
  return found != policy_.qos.end() && !name.empty() ? *found : unlisted;
}

const Membership& SlurmState::membership_of(const Task& task) {
  const SitePartition& partition = layout_.partition_of(task);
  const Membership*& known = membership_by_key_[{task.account, task.user, task.qos, partition.index}];
  if (known != nullptr) return *known;
  const QosRules& own = qos_named(label_columns[label_column("qos")].text_of(task, tasks_).value_or(default_qos));
  const QosRules& of_partition = qos_named(partition.rules.qos);
  const Millis max_wall = of_partition.max_wall < never ? of_partition.max_wall : own.max_wall;
  const std::size_t association = associations_.of(task);
  memberships_.push_back({.index = memberships_.size(),
                          .association = association,
                          .user = task.user == no_label ? 0 : static_cast<std::size_t>(task.user) + 1,
                          .partition = &partition,
                          .qos = &own,
                          .longest_limit = std::min(partition.rules.max_time, max_wall),
                          .limits = counters_.limits_of(association, task.user, own, of_partition)});
  known = &memberships_.back();
  return *known;
}

SiteJob SlurmState::job_of(const Task& task) {
  const Membership& membership = membership_of(task);
  const SuitableHosts& suitable = layout_.hosts_for(task);
  return {{&suitable, resources_of(task), membership.limit_of(task, suitable.least_speedup), task.node_count},
          &membership};
}

bool SlurmState::is_possible(const Task& task) {
  const SiteJob job = job_of(task);
  return task.node_count <= job.request.suitable->most_in_one_cluster &&
         job.membership->limits.allow_alone(job.request.amounts());
}

bool SlurmState::shift(TaskId id, Millis now) {
  if (!planned_starts_ || job(id).ready != never) return false;
  const JobRequest request = job_of(task(id)).request;
  const std::uint32_t cluster = choice_.first_cluster_with(request.suitable->hosts, request.hosts).value();
  return planned_starts_->hold(id, cluster, request.limit, now);
}

void SlurmState::note_ready(TaskId id, Millis now) {
  SiteJob& job = jobs_[index_of(id)];
  if (job.ready != never) return;
  job = job_of(task(id));
  job.fixed_priority = priorities_.fixed_part_of(task(id), job);
  job.ready = now;
  if (!power_) return;
  job.request.claims = power_->claims_of(id, job.request);
  job.last_chance = power_->last_chance(job.request);
}

QueuePlace SlurmState::place_of(TaskId id) {
  constexpr std::int64_t above_all_tiers = std::int64_t{1} << 60;
  const HostPool& pool = *job(id).request.suitable->pool;
  const std::int64_t tier = pool.partition->rules.tier + (pool.reservation != nullptr ? above_all_tiers : 0);
  return {-tier, -priorities_.of(job(id)), id};
}

// Where priorities change, the jobs of a lane have the same fixed priority and the same fair share, and go by age.
// Otherwise a lane is simply sorted by priority.
void SlurmState::enqueue(TaskId id) {
  SiteJob& queued = jobs_[index_of(id)];
  queued.is_queued = true;
  missed_chances_.add(later_by(queued.last_chance, one_ms), id);
  const bool is_in_limited_array = task(id).array != no_label && task(id).array_limit > 0;
  const bool may_change = priorities_.change_with_time();
  queue_.add(
      {.kinds = {static_cast<std::int64_t>(queued.membership->index),
                 static_cast<std::int64_t>(queued.request.suitable->pool->index),
                 is_in_limited_array ? task(id).array : no_label, is_in_limited_array ? task(id).array_limit : 0},
       .priority = may_change ? queued.fixed_priority : 0,
       .amounts = queued.membership->limits.capped_part_of(queued.request.amounts())},
      {.order = may_change ? 0 : -priorities_.of(queued),
       .task = id,
       .since = priorities_.grow_with_age() ? queued.ready : Millis{0}});
  if (++waiting_for_[queued.request.suitable] == 1) wanted_ |= queued.request.suitable->hosts;
}

bool SlurmState::is_held(TaskId id, Millis now) const {
  const SiteJob& queued = job(id);
  const HostCalendar::Reservation* reservation = queued.request.suitable->pool->reservation;
  if (reservation != nullptr && reservation->start > now) return true;
  if (!running_in_array_.empty() && task(id).array != no_label && task(id).array_limit > 0 &&
      running_in_array_[static_cast<std::size_t>(task(id).array)] >= task(id).array_limit) {
    return true;
  }
  const MemberLimits& limits = queued.membership->limits;
  return !limits.caps.empty() && !counters_.allow(limits, queued.request.amounts());
}

void SlurmState::find_open_hosts(HostSet& hosts) {
  if (std::exchange(is_wanted_stale_, false)) {
    wanted_.clear();
    for (const auto& [suitable, jobs] : waiting_for_) wanted_ |= suitable->hosts;
  }
  hosts = wanted_;
  hosts &= occupancy_.open();
  hosts -= calendar_.in_downtime();
}

void SlurmState::start(TaskId id, const HostSet& hosts) {
  const SiteJob& started = job(id);
  const JobRequest& request = started.request;
  const std::span<const HostId> chosen = choice_.for_start(hosts, request.hosts);
  occupancy_.announce(request, chosen);
  const Millis start = dispatcher_.place(id, chosen);
  const Millis limit = has_speedup_ ? started.membership->limit_of(task(id), fleet_.speedup_of(chosen)) : request.limit;
  occupancy_.add(id, request, chosen, later_by(start, limit));
  if (power_) power_->on_placed(id, request, chosen.front(), later_by(start, limit));
  counters_.add(started.membership->limits, request.amounts());
  if (task(id).array != no_label) ++running_in_array_[static_cast<std::size_t>(task(id).array)];
  priorities_.on_started(id, started, start);
}

void SlurmState::take_from_queue(TaskId id) {
  queue_.take();
  jobs_[index_of(id)].is_queued = false;
  if (const SuitableHosts* suitable = job(id).request.suitable; --waiting_for_[suitable] == 0) {
    waiting_for_.erase(suitable);
    is_wanted_stale_ = true;
  }
}

void SlurmState::start_from_queue(TaskId id, const HostSet& hosts) {
  take_from_queue(id);
  start(id, hosts);
}

void SlurmState::reject_powerless(Millis now) {
  const auto still_waits = [this](Millis /*missed*/, TaskId id) { return job(id).is_queued; };
  if (missed_chances_.next(still_waits) > now) return;
  queue_.begin_walk();
  while (const std::optional<TaskId> id = queue_.next()) {
    if (job(*id).last_chance >= now) continue;
    take_from_queue(*id);
    dispatcher_.reject_for_lack_of_power(*id);
  }
}

void SlurmState::release(TaskId id, Millis now) {
  refresh_until(now);
  occupancy_.remove(id);
  if (power_) power_->on_left(id);
  counters_.remove(job(id).membership->limits, job(id).request.amounts());
  if (task(id).array != no_label) --running_in_array_[static_cast<std::size_t>(task(id).array)];
  priorities_.on_left(id, now);
}

void SlurmState::refresh_until(Millis now) {
  if (priorities_.refresh_until(now)) queue_.on_places_changed();
}

}  // namespace rackcast

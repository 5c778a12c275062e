#include "plain/slurm_pass.hpp"

#include <algorithm>
#include <cmath>
#include <set>
#include <string>
#include <tuple>
#include <utility>

#include "plain/passes.hpp"

namespace rackcast::testing::plain {
namespace {

TresValues total_of(const World& world, const Indices& hosts) {
  TresValues total{};
  for (const std::size_t host : hosts) {
    const Hardware& hardware = world.hosts[host].hardware();
    total = {0, total[1] + 1, total[2] + static_cast<double>(hardware.cpu.cores()),
             total[3] + static_cast<double>(hardware.memory_mib), total[4] + hardware.gpu.devices};
  }
  return total;
}

double scaled(double value, double largest, bool is_scaled) {
  if (!is_scaled) return value;
  return largest > 0 ? value / largest : 0;
}

}  // namespace

Indices hosts_that_could_hold(const World& world, const SlurmPolicy& policy, std::size_t task) {
  return exceeds_a_limit(policy, world.slurm[task], {}) ? Indices{} : world.slurm[task].hosts;
}

PlainSlurm::PlainSlurm(World& world, const SlurmPolicy& policy)
    : world_(world),
      policy_(policy),
      time_zero_(world.scenario.workload.own_time_zero()),
      replay_end_(policy.replay_until.value_or(time_zero_) - time_zero_) {
  const auto booking_of = [&](const HostPeriod& period) {
    return Booking{period.start - time_zero_, period.end - time_zero_, hosts_listed(world.topology, period.hosts),
                   &period};
  };
  for (const HostPeriod& period : policy.reservations) reservations_.push_back(booking_of(period));
  for (const HostPeriod& period : policy.downtime) downtime_.push_back(booking_of(period));
  std::vector<Member> named;
  named.reserve(policy.associations.size() + world.slurm.size());
  for (const AssociationRules& entry : policy.associations) named.emplace_back(entry.account, entry.user);
  for (const SlurmTerms& terms : world.slurm) named.push_back(terms.member);
  for (const Member& member : named) {
    for (const Member& above : line_of(policy, member)) usage_[above] = 0;
  }
  factors_ = fair_share_factors(policy, usage_);
}

Millis PlainSlurm::multiple_after(Millis time, Millis step) const {
  return round_up(time_zero_ + time + one_ms, step) - time_zero_;
}

Millis PlainSlurm::next_instant() const {
  std::set<Millis> times{multiple_after(world_.now, policy_.priority.calc_period), replay_end_};
  if (policy_.backfill && world_.wants_cycle) times.insert(multiple_after(world_.now, policy_.backfill->interval));
  for (const std::vector<Booking>* periods : {&reservations_, &downtime_}) {
    for (const Booking& period : *periods) times.insert({period.from, period.to});
  }
  for (const std::size_t task : world_.queue) {
    if (world_.now < replay_end_) times.insert(due_time(world_, task));
  }
  return *times.upper_bound(world_.now);
}

void PlainSlurm::charge(Millis length) {
  for (std::size_t task = 0; task < world_.tasks.size(); ++task) {
    if (world_.tasks[task].stage != Stage::running) continue;
    const SlurmTerms& terms = world_.slurm[task];
    double sum = 0;
    double largest = 0;
    for (std::size_t tres = 0; tres < tres_count; ++tres) {
      const double term = terms.partition.billing[tres] * terms.amounts[tres] / (tres_names[tres] == "mem" ? 1024 : 1);
      sum += term;
      largest = std::max(largest, term);
    }
    for (const Member& above : line_of(policy_, terms.member)) {
      usage_[above] +=
          (policy_.priority.bills_largest_tres ? largest : sum) * terms.qos.usage_factor * in_seconds(length);
    }
  }
}

void PlainSlurm::begin_instant() {
  const PriorityRules& rules = policy_.priority;
  if (is_multiple(rules.calc_period)) {
    for (auto& [member, used] : usage_) {
      if (rules.decay_half_life > Millis{0})
        used *= std::pow(2, -in_ms(rules.calc_period) / in_ms(rules.decay_half_life));
    }
    if (rules.weight_fair_share > 0) factors_ = fair_share_factors(policy_, usage_);
    refreshed_at_ = world_.now;
    ask_for_routine_pass();
  }
  for (const std::vector<Booking>* periods : {&reservations_, &downtime_}) {
    for (const Booking& period : *periods) {
      if (period.from == world_.now || period.to == world_.now) world_.ask_for_pass();
    }
  }
  if (world_.now <= replay_end_) world_.ask_for_pass();
  if (policy_.backfill && world_.wants_cycle && is_multiple(policy_.backfill->interval)) ask_for_routine_pass();
}

void PlainSlurm::ask_for_routine_pass() {
  const bool has_news = world_.has_news;
  world_.ask_for_pass();
  world_.has_news = has_news;
}

void PlainSlurm::run_pass() {
  if (world_.now < replay_end_) return replay();
  if (std::exchange(world_.has_news, false) && plans_for_budget(world_)) {
    for (const std::size_t task : Indices(world_.queue)) {
      if (could_ever_have_power(world_, task)) continue;
      ++world_.unplaceable;
      world_.terminate(task);
    }
  }
  run_main_pass();
  if (!policy_.backfill || !is_multiple(policy_.backfill->interval)) return;
  if (std::exchange(last_cycle_, world_.now) != world_.now) world_.wants_cycle = run_cycle(*policy_.backfill);
}

double PlainSlurm::priority(std::size_t task) const {
  const PriorityRules& rules = policy_.priority;
  const SlurmTerms& terms = world_.slurm[task];
  const Task& spec = world_.specs[task];
  double all_cores = 0;
  for (const HostState& host : world_.hosts) all_cores += static_cast<double>(host.hardware().cpu.cores());
  const double hosts = spec.node_count / static_cast<double>(world_.hosts.size());
  const double cores = terms.amounts[2] / all_cores;
  double size = (hosts + cores) / 2;
  if (rules.is_size_relative_to_time)
    size = std::max(hosts, cores) / std::max(1.0, in_seconds(world_.estimate(task)) / 60);

  double job_factor = policy_.partitions.empty() ? 1 : 0;
  double qos_priority = 0;
  double own_priority = 0;
  for (const PartitionRules& one : policy_.partitions) job_factor = std::max(job_factor, one.job_factor);
  for (const QosRules& one : policy_.qos) qos_priority = std::max(qos_priority, one.priority);
  for (const AssociationRules& one : policy_.associations)
    own_priority = std::max(own_priority, one.priority.value_or(0));

  double sum = rules.weight_job_size * (rules.favors_small ? 1 - size : size);
  sum += rules.weight_partition * scaled(terms.partition.job_factor, job_factor, rules.scales_partition);
  sum += rules.weight_qos * scaled(terms.qos.priority, qos_priority, rules.scales_qos);
  sum += rules.weight_association * scaled(inherited(policy_, terms.member, &AssociationRules::priority).value_or(0),
                                           own_priority, rules.scales_association);
  const TresValues total = total_of(world_, terms.partition_hosts);
  for (std::size_t tres = 0; tres < tres_count; ++tres) {
    sum += rules.weight_tres[tres] * scaled(terms.amounts[tres], total[tres], rules.scales_tres);
  }
  sum += rules.weight_recorded * static_cast<double>(spec.priority == no_priority ? 0 : spec.priority);
  sum += rules.weight_age *
         std::clamp(in_ms(refreshed_at_ - *world_.tasks[task].planned_start) / in_ms(rules.max_age), 0.0, 1.0);
  sum += rules.weight_fair_share * factors_.at(terms.member);
  return std::max(1.0, std::floor(sum - spec.nice + 1e-6));
}

Indices PlainSlurm::ordered_queue() const {
  std::set<std::tuple<bool, std::int64_t, double, std::size_t>> places;
  for (const std::size_t task : world_.queue) {
    places.emplace(world_.slurm[task].reservation == nullptr, -world_.slurm[task].partition.tier, -priority(task),
                   task);
  }
  Indices ordered;
  for (const auto& place : places) ordered.push_back(std::get<3>(place));
  return ordered;
}

bool PlainSlurm::is_held(std::size_t task) const {
  const SlurmTerms& terms = world_.slurm[task];
  const Task& spec = world_.specs[task];
  if (terms.reservation != nullptr && terms.reservation->start - time_zero_ > world_.now) return true;
  std::vector<const SlurmTerms*> running;
  int of_array = 0;
  for (std::size_t other = 0; other < world_.tasks.size(); ++other) {
    if (world_.tasks[other].hosts.empty()) continue;
    running.push_back(&world_.slurm[other]);
    of_array += spec.array != no_label && world_.specs[other].array == spec.array ? 1 : 0;
  }
  return (spec.array_limit > 0 && of_array >= spec.array_limit) || exceeds_a_limit(policy_, terms, running);
}

Millis PlainSlurm::expected_end(std::size_t task) const {
  const TaskState& state = world_.tasks[task];
  const Millis start = state.stage == Stage::running ? *state.start : world_.start_time_on(state.hosts);
  return std::max(start + world_.estimate(task), world_.now + one_ms);
}

Indices PlainSlurm::unbooked(std::size_t task, Millis time, const std::vector<Booking>& bookings) const {
  Indices hosts = world_.slurm[task].hosts;
  const Millis end = time + world_.estimate(task);
  for (const Booking& booking : bookings) {
    if (booking.period != nullptr && booking.period == world_.slurm[task].reservation) continue;
    if (std::max(booking.from, time) >= std::min(booking.to, end)) continue;
    std::erase_if(hosts, [&](std::size_t host) { return std::ranges::contains(booking.hosts, host); });
  }
  return hosts;
}

// Of these hosts, those that the task takes at `time`. There are none if too few are not out now and have room then.
Indices PlainSlurm::choose(std::size_t task, Indices hosts, Millis time) const {
  std::erase_if(hosts, [&](std::size_t host) {
    const auto has_it_now = [&](const Booking& period) {
      return period.from <= world_.now && world_.now < period.to && std::ranges::contains(period.hosts, host);
    };
    if (world_.hosts[host].mode == Mode::down || std::ranges::any_of(downtime_, has_it_now)) return true;
    Reserved reserved;
    reserved.add(world_.specs[task]);
    for (const std::size_t other : world_.hosts[host].tasks) {
      if (expected_end(other) <= time) continue;
      if (world_.is_exclusive(task) || world_.is_exclusive(other)) return true;
      reserved.add(world_.specs[other]);
    }
    const Hardware& hardware = world_.hosts[host].hardware();
    return reserved.cores > hardware.cpu.cores() || reserved.memory_mib > hardware.memory_mib ||
           reserved.gpus > hardware.gpu.devices;
  });
  std::ranges::stable_sort(hosts, {}, [&](std::size_t host) {
    return std::pair(world_.hosts[host].group->cluster, entry_of(world_.topology, host).weight);
  });
  return world_.take_hosts(task, hosts, time == world_.now);
}

// Of these hosts, those in whose cluster the task has power from `time`, beside the running and the planned tasks.
Indices PlainSlurm::with_power(std::size_t task, Indices hosts, Millis time, std::vector<Claim> planned) const {
  if (!plans_for_budget(world_)) return hosts;
  for (std::size_t other = 0; other < world_.tasks.size(); ++other) {
    const Indices& held = world_.tasks[other].hosts;
    if (!held.empty()) planned.push_back(claim_of(world_, other, held, world_.now, expected_end(other)));
  }
  std::map<std::uint32_t, bool> by_cluster;
  std::erase_if(hosts, [&](std::size_t host) {
    const auto [known, is_new] = by_cluster.try_emplace(world_.hosts[host].group->cluster);
    if (is_new)
      known->second = has_power(world_, claim_of(world_, task, {host}, time, time + world_.estimate(task)), planned);
    return !known->second;
  });
  return hosts;
}

void PlainSlurm::replay() {
  Indices queue = world_.queue;
  std::ranges::sort(queue, {}, [&](std::size_t task) { return std::pair(due_time(world_, task), task); });
  for (const std::size_t task : queue) {
    const Indices chosen = choose(task, world_.slurm[task].hosts, world_.now);
    if (due_time(world_, task) <= world_.now && !chosen.empty()) world_.place(task, chosen);
  }
}

void PlainSlurm::run_main_pass() {
  std::set<std::size_t> withheld;
  for (const std::size_t task : ordered_queue()) {
    if (is_held(task)) continue;
    const Indices usable = unbooked(task, world_.now, reservations_);
    Indices open = with_power(task, usable, world_.now, {});
    std::erase_if(open, [&](std::size_t host) { return withheld.contains(host); });
    if (const Indices chosen = choose(task, open, world_.now); !chosen.empty()) {
      world_.place(task, chosen);
    } else if (!world_.take_hosts(task, usable).empty()) {
      withheld.insert(world_.slurm[task].pool.begin(), world_.slurm[task].pool.end());
    }
  }
}

bool PlainSlurm::run_cycle(const BackfillRules& rules) {
  std::vector<Booking> bookings = reservations_;
  std::vector<Claim> planned_power;
  std::map<std::optional<std::string>, std::int64_t> of_user;
  std::map<std::string, std::int64_t> of_partition;
  std::int64_t tested = 0;
  std::int64_t started = 0;
  const auto has_reached = [](std::int64_t count, std::int64_t most) { return most > 0 && count >= most; };
  for (const std::size_t task : ordered_queue()) {
    std::int64_t& user = of_user[world_.slurm[task].member.second];
    std::int64_t& partition = of_partition[world_.slurm[task].partition.name];
    if (is_held(task) || has_reached(user, rules.most_tested_of_user) ||
        has_reached(partition, rules.most_tested_of_partition)) {
      continue;
    }
    if (has_reached(tested, rules.most_tested) || has_reached(started, rules.most_started)) break;
    for (std::int64_t* count : {&tested, &user, &partition}) ++*count;
    std::set<Millis> times{world_.now};
    for (const Booking& booking : bookings) times.insert(std::max(booking.to, world_.now));
    for (const Claim& claim : planned_power) times.insert(claim.to);
    for (const Millis change : budget_changes(world_)) times.insert(std::max(change, world_.now));
    for (std::size_t other = 0; other < world_.tasks.size(); ++other) {
      if (!world_.tasks[other].hosts.empty()) times.insert(expected_end(other));
    }
    for (const Millis time : times) {
      if (time > world_.now + rules.window) break;
      const Indices chosen = choose(task, with_power(task, unbooked(task, time, bookings), time, planned_power), time);
      if (chosen.empty()) continue;
      if (time == world_.now) {
        world_.place(task, chosen);
        ++started;
      } else {
        planned_power.push_back(claim_of(world_, task, chosen, time, time + world_.estimate(task)));
        bookings.push_back({multiple_after(time, rules.resolution) - rules.resolution,
                            multiple_after(time + world_.estimate(task) - one_ms, rules.resolution), chosen});
      }
      break;
    }
  }
  return started > 0;
}

}  // namespace rackcast::testing::plain

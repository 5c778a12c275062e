#include <algorithm>
#include <string>
#include <utility>

#include "plain/passes.hpp"
#include "plain/power_plans.hpp"

namespace rackcast::testing::plain {
namespace {

// For a task that holds hosts.
Millis promised_end(const World& world, std::size_t task) {
  const TaskState& state = world.tasks[task];
  return (state.stage == Stage::running ? *state.start : world.start_time_on(state.hosts)) + world.estimate(task);
}

Millis expected_end(const World& world, std::size_t task) {
  return std::max(promised_end(world, task), world.now + one_ms);
}

Indices tasks_on_hosts(const World& world) {
  Indices holding;
  for (std::size_t task = 0; task < world.tasks.size(); ++task) {
    if (!world.tasks[task].hosts.empty()) holding.push_back(task);
  }
  return holding;
}

bool has_room(const World& world, const BatchPolicy& policy, std::size_t task, std::size_t host, Reserved reserved) {
  if (!world.may_use(task, host) || (policy.exclusive && reserved.tasks > 0)) return false;
  reserved.add(world.specs[task]);
  const Hardware& hardware = world.hosts[host].hardware();
  return reserved.cores <= hardware.cpu.cores() && reserved.memory_mib <= hardware.memory_mib &&
         reserved.gpus <= hardware.gpu.devices;
}

// What each host is expected to hold at `time`.
std::vector<Reserved> held_at(const World& world, Millis time) {
  std::vector<Reserved> held(world.hosts.size());
  for (const std::size_t task : tasks_on_hosts(world)) {
    if (expected_end(world, task) <= time) continue;
    for (const std::size_t host : world.tasks[task].hosts) held[host].add(world.specs[task]);
  }
  return held;
}

Indices hosts_with_room(const World& world, const BatchPolicy& policy, std::size_t task,
                        const std::vector<Reserved>& held) {
  Indices fitting;
  for (std::size_t host = 0; host < world.hosts.size(); ++host) {
    if (world.hosts[host].mode != Mode::down && has_room(world, policy, task, host, held[host]))
      fitting.push_back(host);
  }
  return fitting;
}

Indices first_fit(const World& world, const BatchPolicy& policy, std::size_t task, const std::vector<Reserved>& held) {
  return world.take_hosts(task, hosts_with_room(world, policy, task, held));
}

// What the hosts hold at a time, and the claims on the budgets.
struct Prospect {
  Millis time;
  std::vector<Reserved> held;
  std::vector<Claim> claims;
};

Prospect prospect_at(const World& world, Millis time) {
  Prospect prospect{time, held_at(world, time)};
  for (const std::size_t task : plans_for_budget(world) ? tasks_on_hosts(world) : Indices{}) {
    prospect.claims.push_back(claim_of(world, task, world.tasks[task].hosts, world.now, expected_end(world, task)));
  }
  return prospect;
}

// The first hosts that fit, in the clusters where the task also has power. Only a start at present reckons with a boot.
Indices powered_fit(const World& world, const BatchPolicy& policy, std::size_t task, const Prospect& prospect) {
  if (!plans_for_budget(world)) return first_fit(world, policy, task, prospect.held);
  const Indices with_room = hosts_with_room(world, policy, task, prospect.held);
  Indices powered;
  for (std::size_t cluster = 0; cluster < world.topology.clusters.size(); ++cluster) {
    const Indices chosen = world.take_hosts(task, world.in_cluster(with_room, cluster));
    if (chosen.empty()) continue;
    const Millis start = prospect.time == world.now ? world.start_time_on(chosen) : prospect.time;
    const Claim claim = claim_of(world, task, chosen, prospect.time, start + world.estimate(task));
    if (has_power(world, claim, prospect.claims)) powered.insert(powered.end(), chosen.begin(), chosen.end());
  }
  return world.take_hosts(task, powered);
}

Millis shadow_time(const World& world, const BatchPolicy& policy, std::size_t head) {
  std::vector<Millis> times = budget_changes(world);
  for (const std::size_t task : tasks_on_hosts(world)) times.push_back(expected_end(world, task));
  Millis shadow = never;
  for (const Millis time : times) {
    if (time <= world.now || time >= shadow) continue;
    if (!powered_fit(world, policy, head, prospect_at(world, time)).empty()) shadow = time;
  }
  return shadow;
}

void start_all_that_fit(World& world, const BatchPolicy& policy, const Indices& queue) {
  for (const std::size_t task : queue) {
    const Indices chosen = first_fit(world, policy, task, held_at(world, world.now));
    if (!chosen.empty()) world.place(task, chosen);
  }
}

// The queue is sorted by this, and then in task order.
std::pair<double, Millis> place_in_queue(const World& world, QueueOrder order, std::size_t task) {
  const Millis ready = *world.tasks[task].planned_start;
  const double cores = static_cast<double>(world.specs[task].cpu_count) * world.specs[task].node_count;
  if (order == QueueOrder::shortest) return {in_ms(world.estimate(task)), ready};
  if (order == QueueOrder::smallest) return {in_ms(world.estimate(task)) * cores, ready};
  if (order == QueueOrder::widest) return {-cores, ready};
  return {0, order == QueueOrder::recorded ? due_time(world, task) : ready};
}

void start_in_order_and_backfill(World& world, const BatchPolicy& policy, const Indices& queue) {
  std::size_t at = 0;
  for (; at < queue.size(); ++at) {
    const Indices chosen = powered_fit(world, policy, queue[at], prospect_at(world, world.now));
    if (!chosen.empty()) {
      world.place(queue[at], chosen);
    } else if (plans_for_budget(world) && !could_ever_have_power(world, queue[at])) {
      ++world.unplaceable;
      world.terminate(queue[at]);
    } else {
      break;
    }
  }
  if (at == queue.size() || policy.backfill == Backfill::none) return;

  const std::size_t head = queue[at];
  const Millis shadow = shadow_time(world, policy, head);
  for (++at; at < queue.size(); ++at) {
    const Task& spec = world.specs[queue[at]];
    const Indices chosen = powered_fit(world, policy, queue[at], prospect_at(world, world.now));
    if (chosen.empty()) continue;
    const Millis end = world.start_time_on(chosen) + world.estimate(queue[at]);
    Prospect beside = prospect_at(world, shadow);
    for (const std::size_t host : chosen) beside.held[host].add(spec);
    beside.claims.push_back(claim_of(world, queue[at], chosen, world.now, end));
    if (end <= shadow || !powered_fit(world, policy, head, beside).empty()) world.place(queue[at], chosen);
  }
}

// Whole hosts of one cluster that are promised to a task.
struct Booking {
  Millis from, to;
  std::int64_t hosts;
};

std::vector<Booking> bookings_in(const World& world, std::size_t cluster) {
  std::vector<Booking> bookings;
  for (std::size_t task = 0; task < world.tasks.size(); ++task) {
    const TaskState& state = world.tasks[task];
    const Task& spec = world.specs[task];
    if (!state.hosts.empty() && world.hosts[state.hosts.front()].group->cluster == cluster) {
      bookings.push_back({world.now, expected_end(world, task), spec.node_count});
    } else if (state.reservation && state.reservation->cluster == cluster) {
      bookings.push_back(
          {state.reservation->time, later_by(state.reservation->time, world.estimate(task)), spec.node_count});
    }
  }
  return bookings;
}

std::int64_t booked_at(const std::vector<Booking>& bookings, Millis time) {
  std::int64_t hosts = 0;
  for (const Booking& booking : bookings) hosts += booking.from <= time && time < booking.to ? booking.hosts : 0;
  return hosts;
}

std::int64_t most_booked(const std::vector<Booking>& bookings, Millis from, Millis to) {
  std::int64_t most = booked_at(bookings, from);
  for (const Booking& booking : bookings) {
    if (from < booking.from && booking.from < to) most = std::max(most, booked_at(bookings, booking.from));
  }
  return most;
}

// Its time is `never` while too many hosts are down.
void reserve_earliest(World& world, const BatchPolicy& policy, std::size_t task) {
  const Task& spec = world.specs[task];
  const Indices usable = hosts_with_room(world, policy, task, held_at(world, never));
  world.tasks[task].reservation.reset();
  Reservation best;
  for (std::size_t cluster = 0; cluster < world.topology.clusters.size(); ++cluster) {
    const std::int64_t hosts =
        std::ranges::count(usable, cluster, [&](std::size_t host) { return world.hosts[host].group->cluster; });
    const std::vector<Booking> bookings = bookings_in(world, cluster);
    std::vector<Millis> starts{world.now};
    for (const Booking& booking : bookings) starts.push_back(booking.to);
    for (const Millis start : starts) {
      if (start < best.time && most_booked(bookings, start, start + world.estimate(task)) + spec.node_count <= hosts) {
        best = {start, cluster};
      }
    }
  }
  world.tasks[task].reservation = best;
}

void reserve_and_start(World& world, const BatchPolicy& policy, const Indices& queue) {
  const bool is_overdue = std::ranges::any_of(tasks_on_hosts(world),
                                              [&](std::size_t task) { return promised_end(world, task) <= world.now; });
  if (is_overdue || world.plans_are_void) {
    for (const std::size_t task : queue) world.tasks[task].reservation.reset();
  }
  for (const std::size_t task : queue) {
    if (world.task_has_left && world.tasks[task].reservation) reserve_earliest(world, policy, task);
  }
  for (const std::size_t task : queue) {
    if (!world.tasks[task].reservation) reserve_earliest(world, policy, task);
  }
  for (const std::size_t task : queue) {
    const Reservation reservation = *world.tasks[task].reservation;
    if (reservation.time != world.now) continue;
    Indices free = hosts_with_room(world, policy, task, held_at(world, world.now));
    std::erase_if(free, [&](std::size_t host) { return world.hosts[host].group->cluster != reservation.cluster; });
    free.resize(static_cast<std::size_t>(world.specs[task].node_count));
    world.place(task, free);
  }
}

// The first cluster of the task's partition; one past the last for a task that may use any.
std::size_t queue_number(const World& world, const Task& task) {
  const std::vector<Cluster>& clusters = world.topology.clusters;
  const std::optional<std::string> name = world.bound_to(task);
  if (!name) return clusters.size();
  return static_cast<std::size_t>(std::ranges::find(clusters, *name, &Cluster::partition) - clusters.begin());
}

}  // namespace

Indices hosts_that_could_hold(const World& world, const BatchPolicy& policy, std::size_t task) {
  Indices fitting;
  for (std::size_t host = 0; host < world.hosts.size(); ++host) {
    if (has_room(world, policy, task, host, {})) fitting.push_back(host);
  }
  return fitting;
}

Millis due_time(const World& world, std::size_t task) {
  const Task& spec = world.specs[task];
  return spec.recorded_wait ? spec.submission + *spec.recorded_wait : *world.tasks[task].ready;
}

void run_batch_pass(World& world, const BatchPolicy& policy) {
  std::ranges::sort(world.queue, {},
                    [&](std::size_t task) { return std::pair(place_in_queue(world, policy.order, task), task); });
  if (policy.order == QueueOrder::recorded) {
    Indices due = world.queue;
    std::erase_if(due, [&](std::size_t task) { return due_time(world, task) > world.now; });
    return start_all_that_fit(world, policy, due);
  }
  for (std::size_t number = 0; number <= world.topology.clusters.size(); ++number) {
    Indices queue = world.queue;
    std::erase_if(queue, [&](std::size_t task) { return queue_number(world, world.specs[task]) != number; });
    if (policy.backfill == Backfill::conservative) {
      reserve_and_start(world, policy, queue);
    } else if (policy.backfill == Backfill::greedy) {
      start_all_that_fit(world, policy, queue);
    } else {
      start_in_order_and_backfill(world, policy, queue);
    }
  }
}

}  // namespace rackcast::testing::plain

#include "plain/world.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <set>

#include "base/text.hpp"
#include "plain/passes.hpp"
#include "plain/power_plans.hpp"

namespace rackcast::testing::plain {
namespace {

std::vector<Step> steps_of(const Profile& profile, double from_ms, double speedup) {
  std::vector<Step> steps;
  Millis done{0};
  for (std::size_t fragment = 0; fragment < profile.fragments().size(); ++fragment) {
    Millis end = divided(in_ms(profile.fragments()[fragment].end) - from_ms, speedup);
    if (fragment + 1 == profile.fragments().size()) end = std::max(end, one_ms);
    if (end <= done) continue;
    steps.push_back({end - done, profile.demand(fragment).cpu_mhz, profile.demand(fragment).gpu_mhz});
    done = end;
  }
  return steps;
}

}  // namespace

Millis divided(double trace_ms, double speedup) {
  return trace_ms >= in_ms(never) ? never : millis_or_never(std::ceil(trace_ms / speedup - tolerance_ms));
}

bool has_usable_gpu(const Hardware& hardware) {
  const DevicePool& gpu = hardware.gpu;
  return gpu.devices > 0 && (gpu.overhead != Overhead::constant || gpu.overhead_share != 1);
}

const HostEntry& entry_of(const Topology& topology, std::size_t host) {
  const auto holds_it = [&](HostRange range) { return range.first <= host && host < range.end(); };
  return *std::ranges::find_if(topology.entries,
                               [&](const HostEntry& entry) { return std::ranges::any_of(entry.hosts, holds_it); });
}

void Reserved::add(const Task& task) {
  tasks += 1;
  cores += task.cpu_count;
  memory_mib += task.memory_mib;
  gpus += task.gpu_count;
}

World::World(const Scenario& inputs)
    : scenario(inputs),
      topology(*inputs.topology),
      specs(inputs.workload.tasks->tasks),
      parents(specs.size()),
      tasks(specs.size()) {
  for (std::size_t task = 0; task < specs.size(); ++task) {
    for (const TaskId child : inputs.workload.tasks->children(id_at<TaskId>(task))) {
      parents[index_of(child)].push_back(task);
    }
    tasks[task].steps = steps_of(specs[task].profile, 0, 1);
    tasks[task].saved = start_of_fragment(task, 0);
    tasks[task].waiting_since = specs[task].submission;
    tasks[task].reserved_cores = std::int64_t{specs[task].cpu_count} * specs[task].node_count;
    if (std::holds_alternative<SlurmPolicy>(inputs.policy)) slurm.push_back(slurm_terms_of(inputs, specs[task]));
  }
  for (const HostGroup& group : topology.groups) hosts.insert(hosts.end(), group.hosts.count, {.group = &group});
}

bool World::is_exclusive(std::size_t task) const {
  return slurm.empty() ? batch() != nullptr && batch()->exclusive : slurm[task].partition.is_exclusive;
}

Reserved World::reserved_on(std::size_t host) const {
  Reserved reserved;
  for (const std::size_t task : hosts[host].tasks) reserved.add(specs[task]);
  return reserved;
}

Position World::start_of_fragment(std::size_t task, std::size_t fragment) const {
  const std::vector<Step>& steps = tasks[task].steps;
  return {fragment, fragment == steps.size() ? 0 : in_ms(steps[fragment].length)};
}

double World::own_ms(std::size_t task, const Position& position) const {
  const std::vector<Step>& steps = tasks[task].steps;
  Millis end{0};
  for (std::size_t step = 0; step <= position.fragment && step < steps.size(); ++step) end += steps[step].length;
  return in_ms(end) - position.left_ms;
}

double World::trace_ms(std::size_t task, const Position& position) const {
  const double reached_ms = tasks[task].trace_ms_before_steps + own_ms(task, position) * tasks[task].speedup;
  return std::min(reached_ms, in_ms(specs[task].profile.length()));
}

double World::speedup_of(const Indices& chosen) const {
  double least = std::numeric_limits<double>::infinity();
  for (const std::size_t host : chosen) least = std::min(least, hosts[host].hardware().speedup.value_or(1));
  return chosen.empty() ? 1 : least;
}

double World::planned_speedup(std::size_t task) const {
  if (!slurm.empty()) return speedup_of(slurm[task].hosts);
  Indices holders =
      std::visit([&](const auto& policy) { return hosts_that_could_hold(*this, policy, task); }, scenario.policy);
  if (holders.empty()) {
    for (std::size_t host = 0; host < hosts.size(); ++host) holders.push_back(host);
  }
  return speedup_of(holders);
}

Millis World::time_limit(std::size_t task) const {
  if (!slurm.empty()) return slurm[task].time_limit(specs[task], tasks[task].speedup);
  return divided(in_ms(specs[task].time_limit), tasks[task].speedup);
}

void World::change_speedup(std::size_t task, double speedup) {
  TaskState& state = tasks[task];
  const double saved_ms = own_ms(task, state.saved);
  state.trace_ms_before_steps += saved_ms * state.speedup;
  state.time_before_steps += millis_or_never(std::floor(saved_ms + tolerance_ms));
  state.speedup = speedup;
  state.steps = steps_of(specs[task].profile, state.trace_ms_before_steps, speedup);
  state.saved = start_of_fragment(task, 0);
}

std::optional<std::string> World::bound_to(const Task& task) const {
  if (task.partition == no_partition) return std::nullopt;
  const std::string& name = scenario.workload.tasks->partitions[static_cast<std::size_t>(task.partition)];
  std::set<std::string> alike;
  for (const Cluster& cluster : topology.clusters) {
    if (cluster.partition == name) return name;
    if (to_lower(cluster.partition) == to_lower(name)) alike.insert(cluster.partition);
  }
  return alike.size() == 1 ? std::optional(*alike.begin()) : std::nullopt;
}

bool World::may_use(std::size_t task, std::size_t host) const {
  const Task& spec = specs[task];
  const std::optional<std::string> bound = bound_to(spec);
  if (bound && topology.clusters[hosts[host].group->cluster].partition != *bound) return false;
  const Hardware& hardware = hosts[host].hardware();
  if (spec.cpu_count > hardware.cpu.cores() || spec.memory_mib > hardware.memory_mib) return false;
  if (has_usable_gpu(hardware)) return true;
  if (batch() != nullptr) return !spec.profile.uses_gpu();
  const bool is_strict = std::get<FilterPolicy>(scenario.policy).gpu_tasks_need_gpu;
  if (spec.profile.uses_gpu()) return !is_strict && scenario.scaling == Scaling::no_delay;
  return !is_strict || spec.gpu_count == 0 || std::ranges::none_of(hosts, has_usable_gpu, &HostState::hardware);
}

Indices World::take_hosts(std::size_t task, Indices ranked, bool prefers_on) const {
  if (prefers_on) std::ranges::stable_sort(ranked, {}, [&](std::size_t host) { return hosts[host].mode; });
  const auto needed = static_cast<std::size_t>(specs[task].node_count);
  if (needed == 1) return ranked.empty() ? Indices{} : Indices{ranked.front()};
  for (std::size_t cluster = 0; cluster < topology.clusters.size(); ++cluster) {
    Indices chosen;
    for (const std::size_t host : ranked) {
      if (hosts[host].group->cluster == cluster) chosen.push_back(host);
      if (chosen.size() == needed) return chosen;
    }
  }
  return {};
}

Indices World::hosts_that_could_hold_in(std::size_t task, std::size_t cluster) const {
  const auto holders = [&](const auto& policy) { return hosts_that_could_hold(*this, policy, task); };
  return in_cluster(std::visit(holders, scenario.policy), cluster);
}

Indices World::in_cluster(Indices some_hosts, std::size_t cluster) const {
  std::erase_if(some_hosts, [&](std::size_t host) { return hosts[host].group->cluster != cluster; });
  return some_hosts;
}

double World::own_gpus(std::size_t task, const HostState& host) const {
  const DevicePool& gpu = host.hardware().gpu;
  if (gpu.devices == 0) return 0;
  double count = specs[task].gpu_count;
  if (std::holds_alternative<FilterPolicy>(scenario.policy)) {
    count = std::ceil(count / static_cast<double>(gpu.cores_per_device));
  }
  return count == 0 && specs[task].profile.uses_gpu() ? gpu.devices : std::min<double>(count, gpu.devices);
}

Millis World::start_time_on(const Indices& chosen) const {
  Millis start = now;
  for (const std::size_t index : chosen) {
    const HostState& host = hosts[index];
    if (host.mode == Mode::booting) start = std::max(start, host.boot_end);
    if (host.mode == Mode::off) start = std::max(start, now + host.hardware().sleep->boot);
  }
  return start;
}

Millis World::estimate(std::size_t task) const {
  const Millis in_trace = specs[task].time_limit != never ? specs[task].time_limit : specs[task].duration;
  const double speedup = tasks[task].hosts.empty() ? planned_speedup(task) : speedup_of(tasks[task].hosts);
  const Millis limit = slurm.empty() ? never : slurm[task].time_limit(specs[task], speedup);
  return std::max(limit != never ? limit : divided(in_ms(in_trace), speedup), one_ms);
}

void World::ask_for_pass() {
  wants_cycle = has_news = true;
  if (!queue.empty()) pass_due = is_filtering() ? round_up(now, one_second) : now;
}

void World::join_queue(std::size_t task) {
  TaskState& state = tasks[task];
  state.stage = Stage::queued;
  state.skips = 0;
  if (!state.ready) state.ready = now;
  if (!state.planned_start) state.planned_start = planned_start(*this, task);
  if (*state.planned_start > now) return;
  queue.push_back(task);
  ask_for_pass();
}

void World::place(std::size_t task, const Indices& chosen) {
  std::erase(queue, task);
  TaskState& state = tasks[task];
  state.stage = Stage::placed;
  state.hosts = chosen;
  state.reservation.reset();
  state.reserved_cores = 0;
  for (const std::size_t index : chosen) {
    HostState& host = hosts[index];
    host.tasks.push_back(task);
    state.reserved_cores += is_exclusive(task) ? host.hardware().cpu.cores() : specs[task].cpu_count;
    if (host.mode != Mode::off) continue;
    ++boots;
    host.boot_end = now + host.hardware().sleep->boot;
    host.mode = host.boot_end == now ? Mode::on : Mode::booting;
    if (host.mode == Mode::on) host.boot_time = now;
  }
  start_if_hosts_are_on(task);
}

void World::start_if_hosts_are_on(std::size_t task) {
  TaskState& state = tasks[task];
  if (std::ranges::any_of(state.hosts, [&](std::size_t host) { return hosts[host].mode != Mode::on; })) return;
  state.stage = Stage::running;
  if (speedup_of(state.hosts) != state.speedup) change_speedup(task, speedup_of(state.hosts));
  state.position = state.saved;
  state.start = now;
  if (!state.first_start) state.first_start = now;
  state.first_host = state.hosts.front();
  state.scheduling_delay += now - state.waiting_since;
  ++state.attempts;
  if (scenario.checkpoints) {
    state.checkpoint_gap = scenario.checkpoints->interval;
    state.checkpoint_due = later_by(now, state.checkpoint_gap);
  }
}

void World::leave_hosts(std::size_t task) {
  TaskState& state = tasks[task];
  for (const std::size_t host : state.hosts) {
    std::erase(hosts[host].tasks, task);
    hosts[host].idle_since = now;
  }
  if (state.stage == Stage::running) {
    state.waiting_since = now;
    if (batch() != nullptr && now > *state.start + estimate(task)) plans_are_void = true;
  }
  state.hosts.clear();
  if (state.checkpoint_left_ms) {
    state.checkpoint_delay_ms = state.checkpoint_delay_ms - rounded(*state.checkpoint_left_ms);
  }
  state.checkpoint_left_ms.reset();
  state.checkpoint_due = never;
  task_has_left = true;
  ask_for_pass();
}

void World::terminate(std::size_t task) {
  std::erase(queue, task);
  tasks[task].stage = Stage::terminated;
  tasks[task].finish = now;
  for (const TaskId child : scenario.workload.tasks->children(id_at<TaskId>(task))) {
    if (tasks[index_of(child)].stage == Stage::blocked) terminate(index_of(child));
  }
}

}  // namespace rackcast::testing::plain

#include "climate/forecast/machine.hpp"

#include <algorithm>
#include <map>

#include "base/text.hpp"
#include "climate/forecast/machine_source.hpp"
#include "engine/engine.hpp"
#include "grid/coverage.hpp"
#include "grid/grid.hpp"
#include "model/partitions.hpp"
#include "replay/replay.hpp"
#include "results/run_warnings.hpp"

namespace rackcast {
namespace {

Millis end_of_load(const TaskSet& load) {
  Millis end{0};
  for (const Task& task : load.tasks) end = std::max(end, task.submission + task.profile.length());
  return end;
}

std::int64_t divided_rounding_up(std::int64_t dividend, std::int64_t divisor) {
  return (dividend + divisor - 1) / divisor;
}

const Site& site_of_task(const Topology& topology, const Schedule& schedule, TaskId task) {
  const HostId host = schedule.hosts_of(schedule.attempt(schedule.record(task).last_attempt)).front();
  return *std::ranges::find_if(topology.sites, [&](const Site& site) { return index_of(host) < site.hosts.end(); });
}

// Without other users' jobs nothing dates a run, and it would lie in 1970.
Millis start_of_carbon_traces(const Topology& topology) {
  std::optional<Millis> latest;
  for (const Site& site : topology.sites) {
    if (site.carbon) latest = std::max(latest, std::optional(site.carbon->times.front()));
  }
  return latest.value_or(Millis{0});
}

// Whether the footprint of a workflow that runs at this time since 1970 is known, by the rule for every simulation.
bool check_carbon_covers(const Topology& topology, Millis from, Millis length, const Place& place, Warnings& warnings) {
  const bool is_known = knows_total(topology, Signal::carbon, from, length);
  const auto lacks_rows = [&](const Site& site) {
    return site.carbon && coverage_of(*site.carbon, from, length).missing() > Millis{0};
  };
  if (!is_known || std::ranges::any_of(topology.sites, lacks_rows)) {
    warnings.add(place, fmt("its carbon trace does not cover the whole workflow on every host, so {}",
                            is_known ? "other rows stand in for the rest" : "the footprint is unknown"));
  }
  return is_known;
}

// The jobs of a wrapper share its energy and its carbon by their core-seconds.
void share_among_attempts(const ReplayRequest& metering, const Shares& tasks, const WorkflowSource& source,
                          std::optional<double> pue, PlayedRun& played) {
  const auto core_ms = [&](const PlayedAttempt& attempt) {
    return static_cast<double>(source.cores_of(attempt.job)) * in_ms(attempt.finish - attempt.start);
  };
  std::vector<double> core_ms_of_task(tasks.energy_j.size());
  for (const PlayedAttempt& attempt : played.attempts) {
    if (const auto task = source.task_that_ran(attempt.batch_number))
      core_ms_of_task[index_of(*task)] += core_ms(attempt);
  }
  for (PlayedAttempt& attempt : played.attempts) {
    double& carbon_g = played.carbon_g.emplace_back();
    const std::optional<TaskId> task = source.task_that_ran(attempt.batch_number);
    if (!task) continue;
    const double share = core_ms(attempt) / std::max(1.0, core_ms_of_task[index_of(*task)]);
    const Site& site = site_of_task(metering.topology, metering.schedule, *task);
    attempt.energy_j = tasks.energy_j[index_of(*task)] * share;
    carbon_g = tasks.footprints[index_of(*task)].operational_g * share * (pue.value_or(site.pue) / site.pue);
  }
  if (!metering.topology.has_tariff(Signal::carbon)) played.carbon_g.clear();
}

}  // namespace

Machine::Machine(const ForecastRequest& request, ThreadPool& pool, const Reporter& reporter)
    : request_(request),
      pool_(pool),
      reporter_(reporter),
      experiment_({.file = *request.machine, .may_lack_workload = true}, pool, reporter) {
  const Place place{request.machine->string()};
  if (experiment_.scenario_count() != 1) {
    throw InputError(place, fmt("has {}; a machine is one", count_of(experiment_.scenario_count(), "scenario")));
  }
  const Scenario scenario = experiment_.scenario(0, 1);
  if (!std::holds_alternative<BatchPolicy>(scenario.policy)) {
    throw InputError(place, R"(a machine needs a batch queue: "allocationPolicies": [{"type": "batch"}])");
  }
  if (scenario.checkpoints) {
    throw InputError(place, "a forecast does not support checkpointModels: an interrupted job starts afresh");
  }
  if (scenario.scaling == Scaling::perfect) {
    throw InputError(place, "a forecast does not support the scalingPolicy Perfect: no job is slowed");
  }

  if (schedule_input_of(scenario).has_speedup()) {
    throw InputError(place,
                     "a forecast does not support a host's speedup: give the run times on this machine with --time");
  }

  // Hosts of one cluster, size and speed.
  using Kind = std::tuple<std::uint32_t, std::int64_t, double>;
  std::map<Kind, std::int64_t> hosts_of_kind;
  for (const HostGroup& group : scenario.topology->groups) {
    const DevicePool& cpu = group.hardware.cpu;
    const std::int64_t hosts = hosts_of_kind[{group.cluster, cpu.cores(), cpu.core_speed_mhz}] += group.hosts.count;
    if (hosts * cpu.cores() <= node_count_ * nodes_.hardware.cpu.cores()) continue;
    nodes_ = group;
    node_count_ = hosts;
  }
  partition_ = scenario.topology->clusters[nodes_.cluster].partition;
  const DevicePool& cpu = nodes_.hardware.cpu;
  if (std::ranges::any_of(scenario.topology->groups, [&](const HostGroup& group) {
        return group.hardware.cpu.cores() != cpu.cores() || group.hardware.cpu.core_speed_mhz != cpu.core_speed_mhz;
      })) {
    reporter.warnings.add(place, fmt("the hosts differ; jobs are sized for those of {} with {} at {} MHz",
                                     in_quotes(partition_), count_of(cpu.cores(), "core"), cpu.core_speed_mhz));
  }
  other_tasks_ = scenario.workload.tasks->tasks.size();
  has_chance_ = (other_tasks_ > 0 && !request.start) || schedule_input_of(scenario).depends_on_seed() ||
                (other_tasks_ > 0 && experiment_.scenario(0, 2).workload.tasks != scenario.workload.tasks);
}

Scenario Machine::scenario_of(std::size_t run) const {
  // Unsigned, so that the largest seeds wrap around.
  const std::uint64_t seed =
      static_cast<std::uint64_t>(experiment_.initial_seed()) + static_cast<std::uint64_t>(request_.seed) + run;
  Scenario scenario = experiment_.scenario(0, static_cast<std::int64_t>(seed));
  if (scenario.workload.tasks->tasks.empty()) scenario.workload.time_zero = start_of_carbon_traces(*scenario.topology);
  return scenario;
}

NodeRequest Machine::request_of(const Configuration& configuration, const std::string& section) const {
  const ResourceRequest given = given_resources(request_.metrics, section);
  const std::array keys{configuration.requested_counts(section, "PROCESSORS", given.processors),
                        configuration.counted_resource(section, "THREADS").counts(),
                        configuration.requested_counts(section, "TASKS", given.tasks),
                        configuration.requested_counts(section, "NODES", given.nodes)};
  const std::size_t components = std::max<std::size_t>(1, std::ranges::max(keys, {}, std::ranges::size).size());
  const std::int64_t node_size = nodes_.hardware.cpu.cores();
  NodeRequest request{0, node_size};
  for (std::size_t component = 0; component < components; ++component) {
    const auto count = [&](std::size_t key) {
      return keys[key].empty() ? 0 : keys[key][std::min(component, keys[key].size() - 1)];
    };
    const std::int64_t threads = std::max<std::int64_t>(count(1), 1);
    const std::int64_t tasks = count(2);
    std::int64_t nodes = count(3);
    const std::int64_t ranks = std::max<std::int64_t>({count(0), count(0) <= 1 ? nodes * tasks : 0, 1});
    if (nodes == 0)
      nodes = divided_rounding_up(ranks, tasks > 0 ? tasks : std::max<std::int64_t>(node_size / threads, 1));
    const std::int64_t cores = divided_rounding_up(ranks, nodes) * threads;
    if (cores > node_size) {
      throw InputError(configuration.section(section).place(),
                       fmt("a {} job needs {} cores on a node, and those of {} have {}", section, cores,
                           request_.machine->string(), node_size));
    }
    request.nodes += nodes;
    if (components == 1 && nodes == 1) request.cores_per_node = cores;
  }
  if (configuration.resource(section, "EXCLUSIVE").flag().value_or(false)) request.cores_per_node = node_size;
  if (request.nodes > node_count_) {
    throw InputError(configuration.section(section).place(),
                     fmt("a {} job needs {} nodes of {} cores, and {} has {}", section, request.nodes, node_size,
                         request_.machine->string(), node_count_));
  }
  return request;
}

MachineUse Machine::use_by(const SubmissionPlan& plan, const Configuration& configuration) const {
  MachineUse use{.pue = sim_platform(configuration, request_.metrics).pue};
  Problems problems;
  for (const WorkflowSection& section : plan.workflow.sections) {
    const bool queues = plan.sections[use.requests.size()].queues && section.has_jobs();
    NodeRequest& request = use.requests.emplace_back();
    if (queues) problems.attempt([&] { request = request_of(configuration, section.name); });
  }
  problems.throw_if_any();
  const std::string& sim = request_.metrics.sim_section;
  std::vector<std::int64_t> sizes = request_.metrics.resources.processors_per_node;
  if (sizes.empty() && configuration.section(sim).exists())
    sizes = configuration.resource(sim, "PROCESSORS_PER_NODE").counts();
  if (const std::int64_t cores = nodes_.hardware.cpu.cores(); sizes.size() == 1 && sizes[0] != 0 && sizes[0] != cores) {
    throw InputError(
        Place{request_.machine->string()},
        fmt("its nodes have {0} cores, and PROCESSORS_PER_NODE is {1}; describe the same nodes in both, or "
            "give --processors-per-node {0}",
            cores, sizes[0]));
  }
  return use;
}

PlayedRun Machine::play(const SubmissionPlan& plan, const Timings& timings, const MachineUse& use, Draws& draws,
                        std::size_t run) const {
  const Scenario scenario = scenario_of(run);
  const TaskSet& load = *scenario.workload.tasks;
  const Millis load_end = end_of_load(load);
  const Millis start =
      request_.start.value_or(round_down(millis_or_never(draws.share_of_load() * in_ms(load_end) / 2), one_second));
  const ClusterNames clusters = cluster_names_of(scenario.topology->clusters);
  const auto names_our_cluster = [&](const std::string& name) {
    return cluster_of_partition(name, clusters) == partition_;
  };
  const auto partition = std::ranges::find_if(load.partitions, names_our_cluster) - load.partitions.begin();
  Submission submission(plan, timings, draws, reporter_.stop);
  WorkflowSource source(
      plan, use, submission,
      {.start = start,
       .cpu = nodes_.hardware.cpu,
       .partition = partition < std::ssize(load.partitions) ? static_cast<std::int32_t>(partition) : no_partition,
       .first_task = load.tasks.size()});
  const Reporter without_progress{.warnings = reporter_.warnings, .stop = reporter_.stop};
  const Schedule schedule = make_schedule(schedule_input_of(scenario), without_progress, &source);
  PlayedRun played = std::move(submission).finish();
  played.outlasts_load = !load.tasks.empty() && source.last_submission() > load_end;
  if (run == 0) {
    for (const RunWarning& warning : warnings_of_schedule(schedule, *scenario.topology)) {
      reporter_.warnings.add(Place{request_.machine->string()}, warning.message);
    }
  }
  if (!played.obstacle.empty()) return played;
  const Millis time_zero = scenario.workload.time_zero;
  played.outlasts_carbon_trace = scenario.topology->has_tariff(Signal::carbon) &&
                                 !check_carbon_covers(*scenario.topology, time_zero + start, schedule.end - start,
                                                      Place{request_.machine->string()}, reporter_.warnings);

  ReplayRequest metering{.schedule = schedule,
                         .topology = *scenario.topology,
                         .time_zero = time_zero,
                         .wants_task_energy = true,
                         .wants_task_footprints = true};
  collect_traces(*scenario.topology, metering.traces);
  share_among_attempts(metering, replay(metering, pool_, without_progress).tasks, source, use.pue, played);
  return played;
}

}  // namespace rackcast

#include "study/overview.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <ranges>

#include "base/random.hpp"
#include "base/text.hpp"
#include "config/sweep/scenario_space.hpp"

namespace rackcast {
namespace {

constexpr std::size_t most_shown_labels = 6;
constexpr std::size_t most_shown_topologies = 20;
constexpr std::size_t most_shown_host_kinds = 50;
constexpr std::size_t most_measured_scenarios = 200;

ListOverview overview_of_list(const Experiment& experiment, std::string name, ScenarioPart part) {
  const std::vector<std::size_t> scenarios = experiment.space().first_scenarios(part);
  ListOverview list{std::move(name), scenarios.size()};
  for (std::size_t entry = 0; entry < std::min(scenarios.size(), most_shown_labels); ++entry) {
    list.first_labels.push_back(experiment.label(scenarios[entry], part));
  }
  return list;
}

std::vector<ListOverview> overview_of_lists(const Experiment& experiment) {
  using enum ScenarioPart;
  std::vector<ListOverview> lists{overview_of_list(experiment, "topologies", topology),
                                  overview_of_list(experiment, "workloads", workload),
                                  overview_of_list(experiment, "allocation policies", policy),
                                  overview_of_list(experiment, "export models", export_model),
                                  overview_of_list(experiment, "failure models", failure_model),
                                  overview_of_list(experiment, "checkpoint models", checkpoint_model)};
  for (std::size_t path = 0; path < experiment.swept_paths().size(); ++path) {
    const std::span<const Json> values = experiment.space().columns()[path]->written;
    ListOverview& list = lists.emplace_back(experiment.swept_paths()[path], values.size());
    for (const Json& value : values.first(std::min(values.size(), most_shown_labels))) {
      list.first_labels.push_back(value.describe());
    }
  }
  return lists;
}

TopologyOverview overview_of_topology(const Topology& topology) {
  TopologyOverview overview{.hosts = topology.host_count(), .cores = topology.core_count()};
  std::size_t first_of_name = 0;  // The first kind of the clusters that share the latest name.
  for (const HostGroup& group : topology.groups) {
    const Cluster& cluster = topology.clusters[group.cluster];
    std::vector<HostKind>& kinds = overview.kinds;
    if (kinds.empty() || kinds.back().cluster != cluster.partition) first_of_name = kinds.size();
    const auto same = std::ranges::find(kinds.begin() + static_cast<std::ptrdiff_t>(first_of_name), kinds.end(),
                                        group.hardware, &HostKind::hardware);
    if (same != kinds.end() && cluster.name != cluster.partition) {
      same->count += group.hosts.count;
    } else if (kinds.size() < most_shown_host_kinds) {
      kinds.push_back({cluster.partition, topology.host_names[group.hosts.first], group.hosts.count, group.hardware});
    } else {
      overview.unlisted_hosts += group.hosts.count;
    }
  }
  return overview;
}

struct TaskTotals {
  Millis span{0};
  double running_ms = 0;
  double core_ms = 0;
};

TaskTotals totals_of_tasks(const TaskSet& tasks) {
  TaskTotals totals;
  for (const Task& task : tasks.tasks) {
    const Millis length = task.profile.length();
    totals.span = std::max(totals.span, task.submission + length);
    totals.running_ms += in_ms(length);
    totals.core_ms += in_ms(length) * task.cpu_count * task.node_count;
  }
  return totals;
}

double expected_rows(const Scenario& scenario, const TaskTotals& totals, Table table) {
  const Topology& topology = *scenario.topology;
  const double interval_ms = in_ms(scenario.exports.interval);
  const double samples = std::floor(in_ms(totals.span) / interval_ms) + 1;
  const auto tasks = static_cast<double>(scenario.workload.tasks->tasks.size());
  switch (table) {
    case Table::host:
      return samples * static_cast<double>(topology.host_count());
    case Table::task:
      return tasks + totals.running_ms / interval_ms;
    case Table::power_source:
      return samples * static_cast<double>(topology.sites.size());
    case Table::battery:
      return samples * static_cast<double>(
                           std::ranges::count_if(topology.sites, [](auto& site) { return site.battery.has_value(); }));
    case Table::service:
      return samples;
    case Table::job:
      break;
  }
  return tasks;
}

// A text counts as eight bytes.
double column_bytes(const ColumnSpec& column) {
  return column.type == ColumnType::int32 || column.type == ColumnType::float32 ? 4 : 8;
}

double expected_row_bytes(const Scenario& scenario, Table table) {
  double bytes = 0;
  for (const ColumnIndex column : scenario.exports.columns(table)) {
    const ColumnSpec& spec = standard_columns(table)[column];
    if (spec.is_in_runs_on(*scenario.topology)) bytes += column_bytes(spec);
  }
  if (table == Table::job && scenario.exports.task_footprint) {
    for (const ColumnSpec& column : footprint_columns()) bytes += column_bytes(column);
  }
  if (table == Table::host) {
    std::int32_t gpus = 0;
    for (const HostGroup& group : scenario.topology->groups) gpus = std::max(gpus, group.hardware.gpu.devices);
    for (const ColumnSpec& column : gpu_block_columns()) bytes += gpus * column_bytes(column);
  }
  return bytes;
}

// Of many scenarios, one is drawn from each of equal stretches and stands for it.
std::vector<TableOverview> overview_of_tables(const Experiment& experiment, std::size_t most_measured) {
  const std::size_t scenarios = experiment.scenario_count();
  const std::size_t stretches = std::min(scenarios, most_measured);
  std::map<Table, TableOverview> by_table;
  std::shared_ptr<const TaskSet> totalled;
  TaskTotals totals;
  SplitMix64 draw(0);
  for (std::size_t stretch = 0; stretch < stretches; ++stretch) {
    const std::size_t first = stretch * scenarios / stretches;
    const std::size_t length = (stretch + 1) * scenarios / stretches - first;
    const Scenario scenario = experiment.scenario(first + draw() % length, experiment.initial_seed());
    if (totalled != scenario.workload.tasks) totals = totals_of_tasks(*scenario.workload.tasks);
    totalled = scenario.workload.tasks;
    for (const Table table : all_tables) {
      if (!scenario.exports.wants(table)) continue;
      const double rows = expected_rows(scenario, totals, table) * static_cast<double>(length * experiment.runs());
      TableOverview& sum = by_table.try_emplace(table, table).first->second;
      sum.rows += rows;
      sum.bytes += rows * expected_row_bytes(scenario, table);
    }
  }
  return by_table | std::views::values | std::ranges::to<std::vector>();
}

}  // namespace

void warn_of_huge_output(const Experiment& experiment, Warnings& warnings) {
  constexpr double terabyte = 1e12;
  // Every run pays for this estimate, and only its order of magnitude matters.
  constexpr std::size_t most_measured = 4;
  double bytes = 0;
  // A scenario that cannot be built is refused when it is simulated, with its number.
  Problems().attempt([&] {
    for (const TableOverview& table : overview_of_tables(experiment, most_measured)) bytes += table.bytes;
  });
  if (bytes < terabyte) return;
  warnings.add(Place{experiment.file().string()},
               fmt("the tables of all runs will take about {:.0f} TB before compression; --summary-only writes none, "
                   "and a longer exportInterval or fewer filesToExport write less",
                   bytes / terabyte));
}

Overview overview_of(const Experiment& experiment) {
  Overview overview{.lists = overview_of_lists(experiment),
                    .tables = overview_of_tables(experiment, most_measured_scenarios)};
  for (const std::size_t scenario : experiment.space().first_scenarios(ScenarioPart::topology)) {
    if (overview.topologies.size() == most_shown_topologies) break;
    TopologyOverview& topology = overview.topologies.emplace_back(
        overview_of_topology(*experiment.scenario(scenario, experiment.initial_seed()).topology));
    topology.label = experiment.label(scenario, ScenarioPart::topology);
    topology.is_swept =
        std::ranges::any_of(experiment.swept_paths(), [](auto& path) { return path.starts_with("topology"); });
  }
  for (const LoadedWorkload& loaded : experiment.workloads()) {
    const Workload& workload = loaded.workload;
    const TaskTotals totals = totals_of_tasks(*workload.tasks);
    overview.workloads.push_back({loaded.label, workload.tasks->tasks.size(), iso_instant(workload.time_zero),
                                  totals.span, totals.core_ms / in_ms(one_hour), workload.memory_unit,
                                  loaded.is_memory_unit_inferred});
  }
  return overview;
}

}  // namespace rackcast

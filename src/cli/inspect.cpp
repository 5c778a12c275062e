#include <cmath>

#include "base/text.hpp"
#include "cli/commands.hpp"
#include "cli/text_table.hpp"
#include "study/compare.hpp"
#include "study/overview.hpp"

namespace rackcast::cli {
namespace {

std::string memory_unit_text(MemoryUnit unit, bool is_inferred) {
  return fmt("{}{}", unit == MemoryUnit::kb ? "kB" : "MiB", is_inferred ? " (inferred)" : "");
}

std::string byte_size_text(double bytes) {
  constexpr auto units = std::to_array<std::string_view>({"bytes", "kB", "MB", "GB", "TB", "PB"});
  std::size_t unit = 0;
  for (; bytes >= 999.5 && unit + 1 < units.size(); ++unit) bytes /= 1000;
  return fmt("{:.3g} {}", bytes, units[unit]);
}

std::string scenarios_text(const Experiment& experiment) {
  const std::size_t scenarios = experiment.scenario_count();
  return fmt("{}, {}", count_of(scenarios, "scenario"), count_of(scenarios * experiment.runs(), "run"));
}

std::string lists_text(const Overview& overview) {
  std::vector<TextRow> rows;
  rows.reserve(overview.lists.size());
  for (const ListOverview& list : overview.lists) {
    rows.push_back({list.name, with_thousands(list.size),
                    join(list.first_labels, ", ") +
                        (list.first_labels.size() < list.size && !list.first_labels.empty() ? ", ..." : "")});
  }
  return text_table(rows, "lrl");
}

std::string pool_text(const DevicePool& pool) {
  return fmt("{} at {:.15g} MHz", count_of(pool.cores_per_device, "core"), pool.core_speed_mhz);
}

std::string topology_text(const TopologyOverview& topology) {
  std::vector<TextRow> rows{{"cluster", "host", "count", "CPU", "memory", "GPU"}};
  for (const HostKind& kind : topology.kinds) {
    const DevicePool& gpu = kind.hardware.gpu;
    rows.push_back({kind.cluster, kind.host, with_thousands(kind.count), pool_text(kind.hardware.cpu),
                    fmt("{} MiB", with_thousands(kind.hardware.memory_mib)),
                    gpu.devices > 0 ? fmt("{} x {}", gpu.devices, pool_text(gpu)) : "none"});
  }
  return fmt("\nTopology {}{}: {}, {}\n{}{}", topology.label, topology.is_swept ? ", with the first swept values" : "",
             count_of(topology.hosts, "host"), count_of(topology.cores, "core"), text_table(rows, "llrlrl"),
             topology.unlisted_hosts > 0 ? fmt("and {} more\n", count_of(topology.unlisted_hosts, "host")) : "");
}

std::string workloads_text(const Overview& overview) {
  std::vector<TextRow> rows{{"workload", "tasks", "first submission (UTC)", "days", "core hours", "memory in"}};
  for (const WorkloadOverview& workload : overview.workloads) {
    rows.push_back({workload.label, with_thousands(workload.tasks), workload.first_submission,
                    readable(in_ms(workload.span) / in_ms(one_day)), readable(workload.core_hours),
                    memory_unit_text(workload.memory_unit, workload.is_memory_unit_inferred)});
  }
  return "\n" + text_table(rows, "lrlrrl");
}

std::string output_text(const Overview& overview) {
  std::vector<TextRow> rows{{"table", "rows", "before compression"}};
  for (const TableOverview& table : overview.tables) {
    const std::string count = table.rows < 1e18 ? with_thousands(std::llround(table.rows)) : fmt("{:.3g}", table.rows);
    rows.push_back({std::string(table_name(table.table)), count, byte_size_text(table.bytes)});
  }
  if (overview.tables.empty()) return "\nNo table is exported.\n";
  return "\nExpected output of all runs, if no task waits:\n" + text_table(rows, "lrr");
}

}  // namespace

std::string workload_lines(const Experiment& experiment) {
  std::string lines;
  for (const LoadedWorkload& loaded : experiment.workloads()) {
    lines += fmt("Workload {}: {}, memory in {}\n", loaded.label, count_of(loaded.workload.tasks->tasks.size(), "task"),
                 memory_unit_text(loaded.workload.memory_unit, loaded.is_memory_unit_inferred));
  }
  return lines;
}

int run_validate(const InspectCommand& command, Console& console) {
  ThreadPool pool(available_cores());
  const Experiment experiment(command.source, pool, console.reporter(false));
  check_terms_of_comparison(experiment);
  warn_of_huge_output(experiment, console.warnings());
  console.print(
      fmt("{}{} is valid: {}\n", workload_lines(experiment), experiment.file().string(), scenarios_text(experiment)));
  return 0;
}

int run_show(const InspectCommand& command, Console& console) {
  ThreadPool pool(available_cores());
  const Experiment experiment(command.source, pool, console.reporter(false));
  const Overview overview = overview_of(experiment);
  console.print(fmt("Experiment {}: {}\n{}", experiment.is_named() ? experiment.name() : "without a name",
                    scenarios_text(experiment), lists_text(overview)));
  for (const TopologyOverview& topology : overview.topologies) console.print(topology_text(topology));
  if (const std::size_t more = overview.lists.front().size - overview.topologies.size(); more > 0) {
    console.print(fmt("\nand {} more\n", more));
  }
  console.print(workloads_text(overview) + output_text(overview));
  return 0;
}

}  // namespace rackcast::cli

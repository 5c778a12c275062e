#include <algorithm>
#include <array>

#include "results/table_writer.hpp"
#include "results/tables.hpp"

namespace rackcast {
namespace {

void define_load_columns(ColumnSet<TaskRow>& columns, const std::string& device, TaskLoad TaskRow::* load) {
  using Row = const TaskRow&;
  const auto active = [load](Row row) {
    return std::min(Millis{round_half_up((row.*load).active_ms)}, (row.*load).held);
  };
  columns.define(device + "_limit", [load](Row row) { return Float{(row.*load).limit_mhz}; });
  columns.define(device + "_usage", [load](Row row) { return Float{(row.*load).usage_mhz}; });
  columns.define(device + "_demand", [load](Row row) { return Float{(row.*load).demand_mhz}; });
  columns.define(device + "_time_active", active);
  columns.define(device + "_time_idle", [load, active](Row row) { return (row.*load).held - active(row); });
  columns.define(device + "_time_steal", [load](Row row) { return round_half_up((row.*load).steal_ms); });
  columns.define(device + "_time_lost", [](Row) { return Millis{0}; });
}

}  // namespace

std::string_view state_name(TaskState state) {
  static constexpr auto names = std::to_array<std::string_view>({"PROVISIONING", "RUNNING", "COMPLETED", "TERMINATED"});
  return names[index_of(state)];
}

StreamedTable<TaskRow> open_task_table(const TableTarget& target) {
  using Row = const TaskRow&;
  const Topology& topology = *target.scenario.topology;
  const Millis time_zero = target.scenario.workload.time_zero;
  ColumnSet<TaskRow> columns(Table::task, target.scenario.exports, [](Row row) { return index_of(row.id); });
  define_timestamps(columns, time_zero);
  columns.define("task_id", [](Row row) { return row.task->id; });
  columns.define("task_name", [](Row row) { return row.task->name; });
  columns.define("host_name", [&](Row row) {
    const HostId host = row.history.host;
    return host == TaskHistory::no_host ? std::string_view() : std::string_view(topology.host_names[index_of(host)]);
  });
  columns.define("mem_capacity", [](Row row) { return row.task->memory_mib; });
  columns.define("cpu_count", [](Row row) { return row.task->cpu_count; });
  columns.define("gpu_count", [](Row row) { return row.task->gpu_count; });
  define_load_columns(columns, "cpu", &TaskRow::cpu);
  define_load_columns(columns, "gpu", &TaskRow::gpu);
  columns.define(
      "uptime", [](Row row) { return row.task->node_count == 1 ? row.cpu.held : row.cpu.held / row.task->node_count; });
  columns.define("downtime", [](Row) { return Millis{0}; });
  columns.define("num_failures", [](Row row) { return std::int64_t{row.history.failures}; });
  columns.define("num_pauses", [](Row row) { return std::int64_t{row.history.pauses}; });
  columns.define("schedule_time", [](Row row) { return row.history.scheduled; });
  columns.define("submission_time", [time_zero](Row row) { return time_zero + row.task->submission; });
  columns.define("finish_time", [](Row row) { return row.finished; });
  columns.define("task_state", [](Row row) { return state_name(row.state); });
  columns.define("scheduling_delay", [](Row row) { return row.history.scheduling_delay; });
  columns.define("failure_delay", [](Row row) { return row.history.failure_delay_ms; });
  columns.define("checkpoint_delay", [](Row row) { return row.history.checkpoint_delay_ms; });

  const auto writer = std::make_shared<TableWriter<TaskRow>>(target.file(Table::task), std::move(columns),
                                                             Compression::snappy, target.pool);
  return {[writer](std::span<const TaskRow> rows) { writer->append(rows); }, [writer] { writer->finish(); }};
}

}  // namespace rackcast

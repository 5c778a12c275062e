// The tables whose rows come from the replay: host and task.

#include <algorithm>
#include <array>
#include <memory>

#include "results/table_writer.hpp"
#include "results/tables.hpp"

namespace rackcast {
namespace {

template <class Row>
StreamedTable<Row> open_stream(const TableTarget& target, Table table, ColumnSet<Row> columns,
                               Compression compression) {
  const auto writer =
      std::make_shared<TableWriter<Row>>(target.file(table), std::move(columns), compression, target.pool);
  return {[writer](std::span<const Row> rows) { writer->append(rows); }, [writer] { writer->finish(); }};
}

Millis time_at_capacity(double mhz_ms, const DevicePool& pool) {
  return Millis{round_half_up(mhz_ms / pool.device_mhz())};
}

Millis active_time(const HostRow& row, const Reading& reading, const DevicePool& pool) {
  return std::min(time_at_capacity(reading.used_mhz_ms, pool), row.span);
}

void define_cpu_columns(ColumnSet<HostRow>& columns) {
  using Row = const HostRow&;
  const auto active = [](Row row) { return active_time(row, row.cpu, row.group->hardware.cpu); };
  columns.define("cpu_capacity", [](Row row) { return Float{row.group->hardware.cpu.device_mhz()}; });
  columns.define("cpu_usage", [](Row row) { return Float{row.cpu.usage_mhz}; });
  columns.define("cpu_demand", [](Row row) { return Float{row.cpu.demand_mhz}; });
  columns.define("cpu_utilization",
                 [](Row row) { return Float{row.cpu.usage_mhz / row.group->hardware.cpu.device_mhz()}; });
  columns.define("cpu_time_active", active);
  columns.define("cpu_time_idle", [active](Row row) { return row.span - active(row); });
  columns.define("cpu_time_steal",
                 [](Row row) { return time_at_capacity(row.cpu.missed_mhz_ms, row.group->hardware.cpu); });
  columns.define("cpu_time_lost", [](Row) { return Millis{0}; });
}

// Appends the columns of one GPU, in the order of `gpu_block_columns`.
void append_gpu_block(ColumnSet<HostRow>& columns, std::int32_t device) {
  auto spec = gpu_block_columns().begin();
  const auto append = [&](auto get) {
    columns.append(*spec++, std::to_string(device), [get, device](const HostRow& row) {
      const DevicePool& pool = row.group->hardware.gpu;
      return device < pool.devices ? std::optional(get(row, row.gpus[device], pool)) : std::nullopt;
    });
  };
  using Row = const HostRow&;
  using Gpu = const GpuRow&;
  using Pool = const DevicePool&;
  append([](Row, Gpu, Pool pool) { return Float{pool.device_mhz()}; });
  append([](Row, Gpu gpu, Pool) { return Float{gpu.reading.usage_mhz}; });
  append([](Row, Gpu gpu, Pool) { return Float{gpu.reading.demand_mhz}; });
  append([](Row, Gpu gpu, Pool pool) { return Float{gpu.reading.usage_mhz / pool.device_mhz()}; });
  append([](Row row, Gpu gpu, Pool pool) { return active_time(row, gpu.reading, pool); });
  append([](Row row, Gpu gpu, Pool pool) { return row.span - active_time(row, gpu.reading, pool); });
  append([](Row, Gpu gpu, Pool pool) { return time_at_capacity(gpu.reading.missed_mhz_ms, pool); });
  append([](Row, Gpu, Pool) { return Millis{0}; });
  append([](Row, Gpu gpu, Pool) { return Float{gpu.power_w}; });
}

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

StreamedTable<HostRow> open_host_table(const TableTarget& target) {
  using Row = const HostRow&;
  const Topology& topology = *target.scenario.topology;
  const Millis time_zero = target.scenario.workload.time_zero;
  ColumnSet<HostRow> columns(Table::host, target.scenario.exports, [](Row row) { return index_of(row.host); });
  define_timestamps(columns, time_zero);
  columns.define("host_name", [&](Row row) { return std::string_view(topology.host_names[index_of(row.host)]); });
  columns.define("cluster_name", [&](Row row) { return std::string_view(topology.clusters[row.group->cluster].name); });
  columns.define("core_count", [](Row row) { return static_cast<std::int32_t>(row.group->hardware.cpu.cores()); });
  columns.define("mem_capacity", [](Row row) { return row.group->hardware.memory_mib; });
  columns.define("tasks_running", [](Row row) { return row.tasks; });
  columns.define("tasks_terminated", [](Row row) { return row.losses.terminated; });
  columns.define("tasks_error", [](Row row) { return row.losses.failed; });
  // No task is ever in an unexpected state.
  columns.define("tasks_invalid", [](Row) { return std::int32_t{0}; });
  define_cpu_columns(columns);
  columns.define("power_draw", [](Row row) { return Float{row.power_w}; });
  columns.define("energy_usage", [](Row row) { return Float{row.energy_j}; });
  columns.define("embodied_carbon",
                 [](Row row) { return Float{row.group->power.embodied.grams_per_ms() * in_ms(row.span)}; });
  columns.define("uptime", [](Row row) { return row.span - row.downtime; });
  columns.define("downtime", [](Row row) { return row.downtime; });
  columns.define("boot_time", [time_zero](Row row) { return time_zero + row.booted; });

  const std::int32_t most_gpus = topology.most_gpus_of_a_host();
  for (std::int32_t device = 0; device < most_gpus; ++device) append_gpu_block(columns, device);
  return open_stream(target, Table::host, std::move(columns), Compression::zstd);
}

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
  return open_stream(target, Table::task, std::move(columns), Compression::snappy);
}

}  // namespace rackcast

#include "model/export.hpp"

#include <algorithm>
#include <numeric>
#include <string>

#include "base/text.hpp"
#include "model/workload.hpp"

namespace rackcast {
namespace {

using enum ColumnType;
constexpr bool required = false;
constexpr bool nullable = true;
constexpr bool amount = true;

constexpr auto host_specs = std::to_array<ColumnSpec>({
    {"timestamp", int64},
    {"timestamp_absolute", int64},
    {"host_name", string},
    {"cluster_name", string},
    {"core_count", int32},
    {"mem_capacity", int64},
    {"tasks_terminated", int32, required, amount},
    {"tasks_running", int32},
    {"tasks_error", int32, required, amount},
    {"tasks_invalid", int32},
    {"cpu_capacity", float32},
    {"cpu_usage", float32},
    {"cpu_demand", float32},
    {"cpu_utilization", float32},
    {"cpu_time_active", int64, required, amount},
    {"cpu_time_idle", int64, required, amount},
    {"cpu_time_steal", int64, required, amount},
    {"cpu_time_lost", int64, required, amount},
    {"power_draw", float32},
    {"energy_usage", float32, required, amount},
    {"embodied_carbon", float32, required, amount},
    {"uptime", int64, required, amount},
    {"downtime", int64, required, amount},
    {"boot_time", int64, nullable},
});

constexpr auto gpu_specs = std::to_array<ColumnSpec>({
    {"gpu_capacity_", float32, nullable},
    {"gpu_usage_", float32, nullable},
    {"gpu_demand_", float32, nullable},
    {"gpu_utilization_", float32, nullable},
    {"gpu_time_active_", int64, nullable, amount},
    {"gpu_time_idle_", int64, nullable, amount},
    {"gpu_time_steal_", int64, nullable, amount},
    {"gpu_time_lost_", int64, nullable, amount},
    {"gpu_power_draw_", float32, nullable},
});

constexpr auto task_specs = std::to_array<ColumnSpec>({
    {"timestamp", int64},
    {"timestamp_absolute", int64},
    {"task_id", int32},
    {"task_name", string},
    {"host_name", string},
    {"mem_capacity", int64},
    {"cpu_count", int32},
    {"cpu_limit", float32},
    {"cpu_usage", float32},
    {"cpu_demand", float32},
    {"cpu_time_active", int64, required, amount},
    {"cpu_time_idle", int64, required, amount},
    {"cpu_time_steal", int64, required, amount},
    {"cpu_time_lost", int64, required, amount},
    {"gpu_count", int32, nullable},
    {"gpu_limit", float32, nullable},
    {"gpu_usage", float32, nullable},
    {"gpu_demand", float32, nullable},
    {"gpu_time_active", int64, nullable, amount},
    {"gpu_time_idle", int64, nullable, amount},
    {"gpu_time_steal", int64, nullable, amount},
    {"gpu_time_lost", int64, nullable, amount},
    {"uptime", int64, required, amount},
    {"downtime", int64, required, amount},
    {"num_failures", int64},
    {"num_pauses", int64},
    {"schedule_time", int64, nullable},
    {"submission_time", int64, nullable},
    {"finish_time", int64, nullable},
    {"task_state", string, nullable},
    {"scheduling_delay", int64, nullable},
    {"failure_delay", int64, nullable},
    {"checkpoint_delay", int64, nullable},
});

constexpr auto source_specs = std::to_array<ColumnSpec>({
    {"timestamp", int64},
    {"timestamp_absolute", int64},
    {"source_name", string},
    {"cluster_name", string},
    {"power_draw", float32},
    {"energy_usage", float32, required, amount},
    {"carbon_intensity", float32},
    {"carbon_emission", float32, required, amount},
    {.name = "energy_generated", .type = float32, .is_amount = true, .needs = &Topology::has_plant},
    {.name = "energy_exported", .type = float32, .is_amount = true, .needs = &Topology::has_plant},
    {.name = "energy_curtailed", .type = float32, .is_amount = true, .needs = &Topology::has_plant},
    {.name = "power_budget", .type = float32, .nullable = true, .needs = &Topology::has_budget},
    {.name = "energy_over_budget", .type = float32, .is_amount = true, .needs = &Topology::has_budget},
});

constexpr auto battery_specs = std::to_array<ColumnSpec>({
    {"timestamp", int64},
    {"timestamp_absolute", int64},
    {"battery_name", string},
    {"cluster_name", string},
    {"power_draw", float32},
    {"energy_usage", float32, required, amount},
    {"embodied_carbon_emission", float32, required, amount},
    {"charge", float32},
    {"capacity", float32},
    {"battery_state", string, nullable},
});

constexpr auto service_specs = std::to_array<ColumnSpec>({
    {"timestamp", int64},
    {"timestamp_absolute", int64},
    {"hosts_up", int32},
    {"hosts_down", int32},
    {"tasks_total", int32},
    {"tasks_pending", int32},
    {"tasks_active", int32},
    {"tasks_completed", int32},
    {"tasks_terminated", int32},
});

constexpr auto job_specs_before_labels = std::to_array<ColumnSpec>({
    {"task_id", int32},
    {"task_name", string},
    {"state", string},
    {"node_count", int32},
    {"cores", int64},
    {"submission_time", int64},
    {"ready_time", int64, nullable},
    {"first_start_time", int64, nullable},
    {"start_time", int64, nullable},
    {"finish_time", int64, nullable},
    {"attempts", int32},
    {"energy_j", float64},
    {.name = "hosts", .type = string, .nullable = true, .is_on_request = true},
});

// Every label of a workload can be asked for. A scenario that `has_groups` gets the `group_columns` without asking.
constexpr auto job_specs = [] {
  std::array<ColumnSpec, job_specs_before_labels.size() + label_columns.size()> specs{};
  auto next = std::ranges::copy(job_specs_before_labels, specs.begin()).out;
  for (const LabelColumn& label : label_columns) {
    *next++ = {.name = label.name, .type = string, .nullable = true, .is_on_request = true};
  }
  return specs;
}();

constexpr auto footprint_specs = std::to_array<ColumnSpec>({
    {"carbon_operational_g", float64, nullable},
    {"carbon_embodied_g", float64, nullable},
    {"energy_cost", float64, nullable},
});

struct TableSpec {
  std::string_view name;
  std::span<const ColumnSpec> columns;
  std::string_view always_present;
};

// In the order of `Table`.
constexpr auto table_specs = std::to_array<TableSpec>({
    {"host", host_specs, "host_name cluster_name timestamp timestamp_absolute"},
    {"task", task_specs, "task_id task_name timestamp timestamp_absolute"},
    {"powerSource", source_specs, "source_name cluster_name timestamp timestamp_absolute"},
    {"battery", battery_specs, "battery_name cluster_name timestamp timestamp_absolute"},
    {"service", service_specs, "timestamp timestamp_absolute"},
    {"job", job_specs, "task_id task_name"},
});

struct OlderName {
  Table table;
  std::string_view older;
  std::string_view current;
};

constexpr auto older_names = std::to_array<OlderName>({
    {Table::host, "name", "host_name"},
    {Table::host, "cpu_count", "core_count"},
    {Table::host, "cpu_limit", "cpu_capacity"},
    {Table::host, "guests_terminated", "tasks_terminated"},
    {Table::host, "guests_running", "tasks_running"},
    {Table::host, "guests_error", "tasks_error"},
    {Table::host, "guests_invalid", "tasks_invalid"},
    {Table::power_source, "name", "source_name"},
    {Table::battery, "name", "battery_name"},
});

}  // namespace

std::string_view table_name(Table table) { return table_specs[index_of(table)].name; }
std::span<const ColumnSpec> standard_columns(Table table) { return table_specs[index_of(table)].columns; }
std::span<const ColumnSpec> gpu_block_columns() { return gpu_specs; }
std::span<const ColumnSpec> footprint_columns() { return footprint_specs; }

std::optional<ColumnIndex> find_column(Table table, std::string_view written) {
  std::string name = to_lower(trim(written));
  std::ranges::replace(name, ' ', '_');
  for (const OlderName& renamed : older_names) {
    if (renamed.table == table && renamed.older == name) name = renamed.current;
  }
  const std::span<const ColumnSpec> columns = standard_columns(table);
  const auto found = std::ranges::find(columns, name, &ColumnSpec::name);
  if (found == columns.end()) return std::nullopt;
  return static_cast<ColumnIndex>(found - columns.begin());
}

std::vector<ColumnIndex> ExportModel::columns(Table table) const {
  const auto& selection = tables[index_of(table)].selection;
  if (!selection) {
    std::vector<ColumnIndex> all(standard_columns(table).size());
    std::iota(all.begin(), all.end(), ColumnIndex{0});
    std::erase_if(all, [&](ColumnIndex column) { return standard_columns(table)[column].is_on_request; });
    return all;
  }
  std::vector<ColumnIndex> chosen = *selection;
  for (const std::string_view name : split(table_specs[index_of(table)].always_present, ' ')) {
    const ColumnIndex column = *find_column(table, name);
    if (!std::ranges::contains(chosen, column)) chosen.push_back(column);
  }
  return chosen;
}

}  // namespace rackcast

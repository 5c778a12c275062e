#pragma once

#include <filesystem>
#include <functional>
#include <span>
#include <string_view>

#include "base/reporter.hpp"
#include "base/thread_pool.hpp"
#include "engine/schedule.hpp"
#include "grid/grid.hpp"
#include "model/scenario.hpp"
#include "replay/attribution.hpp"
#include "replay/rows.hpp"

namespace rackcast {

[[nodiscard]] inline std::filesystem::path table_file_in(const std::filesystem::path& folder, Table table) {
  return folder / std::string(table_name(table)).append(".parquet");
}

// Where and how the tables of one run are written.
struct TableTarget {
  const Scenario& scenario;
  std::filesystem::path folder;
  ThreadPool& pool;
  std::stop_token stop;

  [[nodiscard]] std::filesystem::path file(Table table) const { return table_file_in(folder, table); }
};

// A table whose rows arrive from a replay. Its file appears at `finish`.
template <class Row>
struct StreamedTable {
  RowSink<Row> append;
  std::function<void()> finish = [] {};
};

[[nodiscard]] StreamedTable<HostRow> open_host_table(const TableTarget& target);
[[nodiscard]] StreamedTable<TaskRow> open_task_table(const TableTarget& target);

void write_service_table(const TableTarget& target, const Schedule& schedule);
void write_job_table(const TableTarget& target, const Schedule& schedule, const Shares& tasks);
void write_source_table(const TableTarget& target, std::span<const SiteSupply> sites, Millis end);
void write_battery_table(const TableTarget& target, std::span<const SiteSupply> sites, Millis end);

[[nodiscard]] std::string_view state_name(TaskState state);
// The cores that an attempt reserved on all its hosts. Under `exclusive` those are whole hosts.
[[nodiscard]] std::int64_t reserved_cores(const Scenario& scenario, const Schedule& schedule, const Attempt& attempt);

}  // namespace rackcast

// The tables that come straight from the schedule: service and job.

#include <algorithm>
#include <string>
#include <vector>

#include "grid/coverage.hpp"
#include "results/table_writer.hpp"
#include "results/tables.hpp"

namespace rackcast {
namespace {

struct ServiceRow {
  Millis time;
  ServiceCounts counts;
};

struct JobRow {
  const Task* task;
  const TaskRecord* record;
  Schedule::Starts starts;
  std::int64_t cores;
  std::size_t index;
};

// The cores that the task's last attempt reserved, or those that the task asked for if it had no attempt.
std::int64_t cores_of_job(const Scenario& scenario, const Schedule& schedule, TaskId id) {
  const AttemptId last = schedule.record(id).last_attempt;
  if (last != no_attempt) return reserved_cores(scenario, schedule, schedule.attempt(last));
  return schedule.task(id).total_cores();
}

void append_footprint(ColumnSet<JobRow>& columns, const Scenario& scenario, Millis end, const Shares& tasks) {
  auto spec = footprint_columns().begin();
  const auto append = [&](double Footprint::* part, bool is_known) {
    columns.append(*spec++, "", [&tasks, part, is_known](const JobRow& row) {
      return is_known ? std::optional(tasks.footprints[row.index].*part) : std::nullopt;
    });
  };
  append(&Footprint::operational_g, knows_total(*scenario.topology, Signal::carbon, scenario.workload.time_zero, end));
  append(&Footprint::embodied_g, true);
  append(&Footprint::cost, knows_total(*scenario.topology, Signal::price, scenario.workload.time_zero, end));
}

void add_label_columns(ColumnSet<JobRow>& columns, const Scenario& scenario, const TaskSet& tasks) {
  const auto text_of = [&tasks](const LabelColumn& label) {
    return [&label, &tasks](const JobRow& row) { return label.text_of(*row.task, tasks); };
  };
  for (const LabelColumn& label : label_columns) columns.define(label.name, text_of(label));
  if (scenario.exports.tables[index_of(Table::job)].selection || !scenario.has_groups()) return;
  for (const LabelColumn& label : group_columns) {
    columns.append(standard_columns(Table::job)[find_column(Table::job, label.name).value()], "", text_of(label));
  }
}

// For each task, the names of its last attempt's hosts with commas between them. It is empty if it never had any.
std::vector<std::string> host_lists_of(const Schedule& schedule, const Topology& topology) {
  std::vector<std::string> lists(schedule.records.size());
  for (std::size_t task = 0; task < lists.size(); ++task) {
    const AttemptId last = schedule.records[task].last_attempt;
    if (last == no_attempt) continue;
    for (const HostId host : schedule.hosts_of(schedule.attempt(last))) {
      lists[task].append(topology.host_names[index_of(host)]).push_back(',');
    }
    lists[task].pop_back();
  }
  return lists;
}

}  // namespace

void write_service_table(const TableTarget& target, const Schedule& schedule) {
  using Row = const ServiceRow&;
  const auto hosts = static_cast<std::int32_t>(target.scenario.topology->host_count());
  ColumnSet<ServiceRow> columns(Table::service, target.scenario.exports, nullptr);
  define_timestamps(columns, target.scenario.workload.time_zero);
  const auto define_count = [&](std::string_view name, std::int32_t ServiceCounts::* count) {
    columns.define(name, [count](Row row) { return row.counts.*count; });
  };
  columns.define("hosts_up", [hosts](Row row) { return hosts - row.counts.hosts_down; });
  define_count("hosts_down", &ServiceCounts::hosts_down);
  define_count("tasks_total", &ServiceCounts::tasks_total);
  define_count("tasks_pending", &ServiceCounts::tasks_pending);
  define_count("tasks_active", &ServiceCounts::tasks_active);
  define_count("tasks_completed", &ServiceCounts::tasks_completed);
  define_count("tasks_terminated", &ServiceCounts::tasks_terminated);

  TableWriter<ServiceRow> writer(target.file(Table::service), std::move(columns), Compression::zstd, target.pool);
  const Samples samples(target.scenario.exports.interval, schedule.end);
  for (std::int64_t index = 0; index < samples.count(); ++index) {
    throw_if_stopped(target.stop);
    writer.add({samples[index].time, schedule.counts_before(samples[index].sees_before())});
  }
  writer.finish();
}

void write_job_table(const TableTarget& target, const Schedule& schedule, const Shares& tasks) {
  using Row = const JobRow&;
  const Scenario& scenario = target.scenario;
  const Millis time_zero = scenario.workload.time_zero;
  const auto since_1970 = [time_zero](Millis time) {
    return time == never ? std::nullopt : std::optional(time_zero + time);
  };
  ColumnSet<JobRow> columns(Table::job, scenario.exports, nullptr);
  columns.define("task_id", [](Row row) { return row.task->id; });
  columns.define("task_name", [](Row row) { return row.task->name; });
  columns.define("state", [](Row row) {
    return state_name(row.record->has_completed ? TaskState::completed : TaskState::terminated);
  });
  columns.define("node_count", [](Row row) { return row.task->node_count; });
  columns.define("cores", [](Row row) { return row.cores; });
  columns.define("submission_time", [time_zero](Row row) { return time_zero + row.task->submission; });
  columns.define("ready_time", [=](Row row) { return since_1970(row.record->ready); });
  columns.define("first_start_time", [=](Row row) { return since_1970(row.starts.first); });
  columns.define("start_time", [=](Row row) { return since_1970(row.starts.last); });
  columns.define("finish_time", [=](Row row) { return since_1970(row.record->finished); });
  columns.define("attempts", [](Row row) { return row.starts.count; });
  columns.define("energy_j", [&](Row row) { return tasks.energy_j[row.index]; });
  const bool wants_hosts =
      std::ranges::contains(scenario.exports.columns(Table::job), find_column(Table::job, "hosts"));
  const auto host_lists = wants_hosts ? host_lists_of(schedule, *scenario.topology) : std::vector<std::string>();
  columns.define("hosts", [&](Row row) {
    return row.record->last_attempt == no_attempt ? std::nullopt
                                                  : std::optional<std::string_view>(host_lists[row.index]);
  });
  if (scenario.exports.task_footprint) append_footprint(columns, scenario, schedule.end, tasks);
  add_label_columns(columns, scenario, *schedule.trace);

  TableWriter<JobRow> writer(target.file(Table::job), std::move(columns), Compression::snappy, target.pool);
  for (std::size_t index = 0; index < schedule.records.size(); ++index) {
    const auto id = id_at<TaskId>(index);
    schedule.prefetch_after(id);
    writer.add({&schedule.task(id), &schedule.record(id), schedule.starts_of(id), cores_of_job(scenario, schedule, id),
                index});
  }
  writer.finish();
}

std::int64_t reserved_cores(const Scenario& scenario, const Schedule& schedule, const Attempt& attempt) {
  const Task& task = schedule.task(attempt.task);
  if (!attempt.takes_whole_hosts) return task.total_cores();
  std::int64_t cores = 0;
  for (const HostId host : schedule.hosts_of(attempt)) {
    cores += scenario.topology->group_of(host).hardware.cpu.cores();
  }
  return cores;
}

}  // namespace rackcast

#include <algorithm>
#include <functional>
#include <map>
#include <utility>

#include "plain/accounts.hpp"

namespace rackcast::testing::plain {
namespace {

// Integrals over the time since the sample before, and the rates at its end.
class Interval {
 public:
  Interval(const Record& record, const Sample& sample) : record_(record), sample_(sample) {}

  [[nodiscard]] std::size_t last_stretch() const { return sample_.end_stretch - 1; }
  [[nodiscard]] const Rates& last() const { return record_.history.stretches[last_stretch()].rates; }
  [[nodiscard]] double length_ms() const {
    return integral([](const Rates&) { return 1.0; });
  }

  [[nodiscard]] double integral(const auto& rate) const {
    double sum = 0;
    for (std::size_t index = sample_.first_stretch; index < sample_.end_stretch; ++index) {
      const Stretch& stretch = record_.history.stretches[index];
      sum += rate(stretch.rates) * stretch.length_ms();
    }
    return sum;
  }

  [[nodiscard]] double supplied(std::size_t site, const auto& amount) const {
    double sum = 0;
    for (std::size_t index = sample_.first_stretch; index < sample_.end_stretch; ++index) {
      sum += std::invoke(amount, record_.supplies[site][index]);
    }
    return sum;
  }

 private:
  const Record& record_;
  const Sample& sample_;
};

// Fills the rows of one host, task, site or battery, and keeps its running totals.
class RowWriter {
 public:
  RowWriter(const Scenario& scenario, Rows& rows) : scenario_(scenario), rows_(rows) {}

  void begin(Millis time) {
    rows_.emplace_back().reserve(40);
    amounts_put_ = 0;
    put("timestamp", exactly(time));
    put("timestamp_absolute", exactly(scenario_.workload.time_zero + time));
  }

  void put(std::string_view column, Value value, int gpu = -1) {
    rows_.back().push_back({column, std::move(value), gpu});
  }

  void put_amount(std::string_view column, Range amount, int gpu = -1) {
    if (totals_.size() == amounts_put_) totals_.emplace_back();
    Range& total = totals_[amounts_put_++];
    total = total + amount;
    put(column, scenario_.exports.running_totals ? total : amount, gpu);
  }

 private:
  const Scenario& scenario_;
  Rows& rows_;
  std::vector<Range> totals_;
  std::size_t amounts_put_ = 0;
};

struct DeviceColumns {
  std::string_view capacity, usage, demand, utilization, active, idle, steal, lost;
};
constexpr DeviceColumns host_cpu_columns{"cpu_capacity",    "cpu_usage",     "cpu_demand",     "cpu_utilization",
                                         "cpu_time_active", "cpu_time_idle", "cpu_time_steal", "cpu_time_lost"};
constexpr DeviceColumns host_gpu_columns{"gpu_capacity_",    "gpu_usage_",     "gpu_demand_",     "gpu_utilization_",
                                         "gpu_time_active_", "gpu_time_idle_", "gpu_time_steal_", "gpu_time_lost_"};
constexpr DeviceColumns task_cpu_columns{"cpu_limit",       "cpu_usage",     "cpu_demand",     "",
                                         "cpu_time_active", "cpu_time_idle", "cpu_time_steal", "cpu_time_lost"};
constexpr DeviceColumns task_gpu_columns{"gpu_limit",       "gpu_usage",     "gpu_demand",     "",
                                         "gpu_time_active", "gpu_time_idle", "gpu_time_steal", "gpu_time_lost"};

// `gpu` is -1 for the CPU.
void put_device(RowWriter& row, const Interval& interval, std::size_t host, int gpu, double capacity_mhz) {
  const DeviceColumns& columns = gpu < 0 ? host_cpu_columns : host_gpu_columns;
  const auto device = [&](const Rates& rates) -> const DeviceRates& {
    return gpu < 0 ? rates.hosts[host].cpu : rates.hosts[host].gpus[static_cast<std::size_t>(gpu)];
  };
  const DeviceRates& last = device(interval.last());
  const Range active = rounded(interval.integral([&](const Rates& at) { return device(at).usage_mhz / capacity_mhz; }));
  const Range steal = rounded(interval.integral(
      [&](const Rates& at) { return (device(at).demand_mhz - device(at).usage_mhz) / capacity_mhz; }));
  row.put(columns.capacity, as_float(capacity_mhz), gpu);
  row.put(columns.usage, as_float(last.usage_mhz), gpu);
  row.put(columns.demand, as_float(last.demand_mhz), gpu);
  row.put(columns.utilization, as_float(last.usage_mhz / capacity_mhz, 1e-9), gpu);
  row.put_amount(columns.active, active, gpu);
  row.put_amount(columns.idle, exactly(interval.length_ms()) - active, gpu);
  row.put_amount(columns.steal, steal, gpu);
  row.put_amount(columns.lost, {}, gpu);
  if (gpu >= 0) row.put("gpu_power_draw_", as_float(last.power_w), gpu);
}

void put_host(RowWriter& row, const Record& record, const Sample& sample, std::size_t host) {
  const Topology& topology = *record.scenario.topology;
  const Interval interval(record, sample);
  const HostState& state = sample.hosts[host];
  const Hardware& hardware = state.hardware();
  const double uptime_ms = interval.integral([&](const Rates& at) { return at.hosts[host].mode == Mode::on ? 1 : 0; });
  row.begin(sample.time);
  row.put("host_name", topology.host_names[host]);
  row.put("cluster_name", topology.clusters[state.group->cluster].name);
  row.put("core_count", whole(hardware.cpu.cores()));
  row.put("mem_capacity", whole(hardware.memory_mib));
  row.put_amount("tasks_terminated", whole(state.tasks_terminated));
  row.put("tasks_running", whole(state.tasks.size()));
  row.put_amount("tasks_error", whole(state.tasks_failed));
  row.put("tasks_invalid", whole(0));
  put_device(row, interval, host, -1, hardware.cpu.device_mhz());
  row.put("power_draw", as_float(interval.last().hosts[host].power_w));
  row.put_amount("energy_usage",
                 as_float(interval.integral([&](const Rates& at) { return at.hosts[host].power_w / 1000; })));
  row.put_amount("embodied_carbon", as_float(embodied_g(state.group->power.embodied, interval.length_ms()), 0));
  row.put_amount("uptime", exactly(uptime_ms));
  row.put_amount("downtime", exactly(interval.length_ms() - uptime_ms));
  row.put("boot_time", exactly(record.scenario.workload.time_zero + state.boot_time));

  int most_gpus = 0;
  for (const HostGroup& group : topology.groups) most_gpus = std::max(most_gpus, group.hardware.gpu.devices);
  for (int gpu = 0; gpu < most_gpus; ++gpu) {
    if (gpu < hardware.gpu.devices) {
      put_device(row, interval, host, gpu, hardware.gpu.device_mhz());
    } else {
      for (const ColumnSpec& column : gpu_block_columns()) row.put(column.name, null_value, gpu);
    }
  }
}

void put_use(RowWriter& row, const Interval& interval, std::size_t task, bool is_running, bool is_gpu) {
  const DeviceColumns& columns = is_gpu ? task_gpu_columns : task_cpu_columns;
  const auto use = [&](const Rates& rates) -> const Use& {
    return is_gpu ? rates.tasks[task].gpu : rates.tasks[task].cpu;
  };
  const Use last = is_running ? use(interval.last()) : Use{};
  const Range active = rounded(interval.integral([&](const Rates& at) { return use(at).active; }));
  row.put(columns.capacity, as_float(last.limit_mhz));
  row.put(columns.usage, as_float(last.usage_mhz));
  row.put(columns.demand, as_float(last.demand_mhz));
  row.put_amount(columns.active, active);
  row.put_amount(columns.idle, exactly(interval.integral([&](const Rates& at) { return use(at).pools; })) - active);
  row.put_amount(columns.steal, rounded(interval.integral([&](const Rates& at) { return use(at).steal; })));
  row.put_amount(columns.lost, {});
}

std::string state_name(Stage stage) {
  if (stage == Stage::running) return "RUNNING";
  if (stage == Stage::completed) return "COMPLETED";
  return stage == Stage::terminated ? "TERMINATED" : "PROVISIONING";
}

void put_task(RowWriter& row, const Record& record, const Sample& sample, std::size_t task) {
  const Interval interval(record, sample);
  const Task& spec = record.scenario.workload.tasks->tasks[task];
  const TaskState& state = sample.tasks[task];
  row.begin(sample.time);
  row.put("task_id", whole(spec.id));
  row.put("task_name", std::string(spec.name));
  row.put("host_name", state.first_host ? record.scenario.topology->host_names[*state.first_host] : "");
  row.put("mem_capacity", whole(spec.memory_mib));
  row.put("cpu_count", whole(spec.cpu_count));
  put_use(row, interval, task, state.stage == Stage::running, false);
  row.put("gpu_count", whole(spec.gpu_count));
  put_use(row, interval, task, state.stage == Stage::running, true);
  row.put_amount("uptime",
                 exactly(interval.integral([&](const Rates& at) { return at.tasks[task].is_running ? 1 : 0; })));
  row.put_amount("downtime", {});
  row.put("num_failures", whole(state.failures));
  row.put("num_pauses", whole(state.pauses));
  row.put("schedule_time", exactly(state.start.value_or(Millis{0})));
  row.put("submission_time", exactly(record.scenario.workload.time_zero + spec.submission));
  row.put("finish_time", exactly(state.finish.value_or(Millis{0})));
  row.put("task_state", state_name(state.stage));
  row.put("scheduling_delay", exactly(state.scheduling_delay));
  row.put("failure_delay", state.failure_delay_ms);
  row.put("checkpoint_delay", state.checkpoint_delay_ms);
}

// A battery that changes its state within the model's tolerance of a sample may book that much energy on either side.
double battery_slack_j(const Site& site) { return site.battery ? 1e-4 + 1e-9 * site.battery->capacity_j : 1e-6; }

void put_source(RowWriter& row, const Record& record, const Sample& sample, std::size_t index) {
  const Interval interval(record, sample);
  const Site& site = record.scenario.topology->sites[index];
  const Supply& last = record.supplies[index][interval.last_stretch()];
  row.begin(sample.time);
  row.put("source_name", site.source_name);
  row.put("cluster_name", site.name);
  row.put("power_draw", as_float(last.grid_w));
  row.put_amount("energy_usage", as_float(interval.supplied(index, &Supply::grid_j), battery_slack_j(site)));
  row.put("carbon_intensity", as_float(last.intensity_g_per_kwh));
  row.put_amount("carbon_emission",
                 as_float(interval.supplied(index, &Supply::carbon_g), battery_slack_j(site) / 3600));
  const auto put_energy = [&](std::string_view column, double Supply::* energy_j) {
    row.put_amount(column, as_float(interval.supplied(index, energy_j), battery_slack_j(site)));
  };
  const std::vector<Site>& sites = record.scenario.topology->sites;
  if (std::ranges::any_of(sites, [](const Site& any) { return !any.plants.empty(); })) {
    put_energy("energy_generated", &Supply::generated_j);
    put_energy("energy_exported", &Supply::exported_j);
    put_energy("energy_curtailed", &Supply::curtailed_j);
  }
  if (std::ranges::any_of(sites, [](const Site& any) { return any.budget.fixed_w || any.budget.trace; })) {
    row.put("power_budget", last.budget_w ? Value(as_float(*last.budget_w)) : null_value);
    put_energy("energy_over_budget", &Supply::over_budget_j);
  }
}

void put_battery(RowWriter& row, const Record& record, const Sample& sample, std::size_t index) {
  const Interval interval(record, sample);
  const Site& site = record.scenario.topology->sites[index];
  const Supply& last = record.supplies[index][interval.last_stretch()];
  row.begin(sample.time);
  row.put("battery_name", site.battery->name);
  row.put("cluster_name", site.name);
  row.put("power_draw", as_float(last.delivered_w));
  row.put_amount("energy_usage", as_float(interval.supplied(index, &Supply::delivered_j), battery_slack_j(site)));
  row.put_amount("embodied_carbon_emission", as_float(embodied_g(site.battery->embodied, interval.length_ms()), 0));
  row.put("charge", as_float(last.charge_j, battery_slack_j(site)));
  row.put("capacity", as_float(site.battery->capacity_j));
  row.put("battery_state", std::string(last.battery_state));
}

void put_service(RowWriter& row, const Sample& sample) {
  const auto tasks = [&](Stage stage) { return std::ranges::count(sample.tasks, stage, &TaskState::stage); };
  const auto hosts_up = std::ranges::count(sample.hosts, Mode::on, &HostState::mode);
  row.begin(sample.time);
  row.put("hosts_up", whole(hosts_up));
  row.put("hosts_down", whole(std::ssize(sample.hosts) - hosts_up));
  row.put("tasks_total", whole(std::ssize(sample.tasks) - tasks(Stage::unsubmitted)));
  row.put("tasks_pending", whole(tasks(Stage::queued) + tasks(Stage::placed)));
  row.put("tasks_active", whole(tasks(Stage::running)));
  row.put("tasks_completed", whole(tasks(Stage::completed)));
  row.put("tasks_terminated", whole(tasks(Stage::terminated)));
}

}  // namespace

void add_sampled_rows(const Record& record, Outcome& outcome) {
  std::map<std::pair<Table, std::size_t>, RowWriter> writers;
  const auto writer = [&](Table table, std::size_t index) -> RowWriter& {
    return writers.try_emplace({table, index}, record.scenario, outcome.rows(table)).first->second;
  };
  const std::vector<Site>& sites = record.scenario.topology->sites;
  const Sample* before = nullptr;
  for (const Sample& sample : record.history.samples) {
    for (std::size_t host = 0; host < sample.hosts.size(); ++host)
      put_host(writer(Table::host, host), record, sample, host);
    for (std::size_t task = 0; task < sample.tasks.size(); ++task) {
      if (sample.tasks[task].stage == Stage::unsubmitted || (before != nullptr && before->tasks[task].has_ended()))
        continue;
      put_task(writer(Table::task, task), record, sample, task);
    }
    for (std::size_t site = 0; site < sites.size(); ++site) {
      put_source(writer(Table::power_source, site), record, sample, site);
      if (sites[site].battery) put_battery(writer(Table::battery, site), record, sample, site);
    }
    put_service(writer(Table::service, 0), sample);
    before = &sample;
  }
}

}  // namespace rackcast::testing::plain

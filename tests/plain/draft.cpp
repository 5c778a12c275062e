#include "plain/draft.hpp"

#include <algorithm>
#include <deque>

#include "base/text.hpp"

namespace rackcast::testing::plain {
namespace {

std::shared_ptr<const Topology> topology_of(const Draft& draft) {
  auto topology = std::make_shared<Topology>();
  const auto host_count = [&] { return static_cast<std::uint32_t>(topology->host_count()); };
  for (const DraftSite& drafted : draft.sites) {
    const auto site_index = static_cast<std::uint32_t>(topology->sites.size());
    Site site = drafted.site;
    site.name = fmt("site{}", site_index);
    site.source_name = fmt("source{}", site_index);
    site.hosts.first = host_count();
    for (const DraftCluster& cluster : drafted.clusters) {
      const auto cluster_index = static_cast<std::uint32_t>(topology->clusters.size());
      const std::uint32_t first = host_count();
      for (const DraftHosts& hosts : cluster.hosts) {
        topology->groups.push_back({{host_count(), hosts.count}, cluster_index, hosts.hardware, hosts.power});
        topology->entries.push_back({fmt("e{}", topology->entries.size()),
                                     cluster.partition,
                                     hosts.features,
                                     hosts.weight,
                                     {topology->groups.back().hosts}});
        for (std::uint32_t copy = 0; copy < hosts.count; ++copy)
          topology->host_names.push_back(fmt("h{}", host_count()));
      }
      topology->clusters.push_back(
          {fmt("c{}", cluster_index), cluster.partition, {first, host_count() - first}, site_index});
    }
    site.hosts.count = host_count() - site.hosts.first;
    topology->sites.push_back(site);
  }
  topology->demand_charge = draft.demand_charge;
  return topology;
}

struct TaskStorage {
  std::string name;
  std::vector<Fragment> fragments;
  std::vector<double> gpu_mhz;
};

Task task_of(const DraftTask& drafted, TaskStorage& storage) {
  Task task = drafted.task;
  storage.name = fmt("t{}", task.id);
  Millis end{0};
  for (const Step& step : drafted.steps) {
    storage.fragments.push_back({end += step.length, step.cpu_mhz});
    storage.gpu_mhz.push_back(step.gpu_mhz);
  }
  task.name = storage.name;
  const bool uses_gpu = std::ranges::any_of(storage.gpu_mhz, [](double mhz) { return mhz > 0; });
  task.profile = {storage.fragments, uses_gpu ? storage.gpu_mhz.data() : nullptr};
  return task;
}

Workload workload_of(const Draft& draft) {
  std::vector<DraftTask> ordered = draft.tasks;
  std::ranges::stable_sort(ordered, {}, [](const DraftTask& drafted) { return drafted.task.submission; });
  const Millis first = ordered.front().task.submission;
  auto storage = std::make_shared<std::deque<TaskStorage>>();
  auto set = std::make_shared<TaskSet>(draft.label_texts);
  set->child_offsets.push_back(0);
  for (const DraftTask& drafted : ordered) {
    Task& task = set->tasks.emplace_back(task_of(drafted, storage->emplace_back()));
    task.submission -= first;
    if (task.deadline != never) task.deadline -= first;
    for (std::size_t child = 0; child < ordered.size(); ++child) {
      if (std::ranges::contains(ordered[child].parent_ids, task.id)) set->child_ids.push_back(id_at<TaskId>(child));
    }
    set->child_offsets.push_back(static_cast<std::uint32_t>(set->child_ids.size()));
  }
  if (set->child_ids.empty()) set->child_offsets.clear();
  set->partitions = draft.partitions;
  set->storage = storage;
  return {.tasks = set, .time_zero = draft.settings.workload.time_zero + first};
}

std::string time_text(Millis time) { return time == never ? "never" : std::to_string(time.count()); }

std::string pool_text(const DevicePool& pool, const PowerModel& power) {
  if (pool.devices == 0) return "none";
  return fmt("{} x {} x {} MHz, distribution {} (ratio {}, turn {}), overhead {} ({}), curve {} from {} to {} W",
             pool.devices, pool.cores_per_device, pool.core_speed_mhz, index_of(pool.distribution), pool.share_ratio,
             pool.time_slice.count(), index_of(pool.overhead), pool.overhead_share, index_of(power.curve), power.idle_w,
             power.max_w);
}

std::string series_text(const SharedSeries& series, Millis time_zero) {
  if (!series) return " none";
  std::string text;
  for (std::size_t row = 0; row < series->times.size(); ++row) {
    text += fmt(" {}:{}", (series->times[row] - time_zero).count(), series->values[row]);
  }
  return text;
}

std::string site_text(const DraftSite& drafted, Millis time_zero) {
  const Site& site = drafted.site;
  std::string text = fmt("site: pue {}, flat price {}, at most {} W, carbon{}, price{}\n", site.pue,
                         site.flat_price_per_kwh.value_or(0), site.max_power_w.value_or(0),
                         series_text(site.carbon, time_zero), series_text(site.price, time_zero));
  if (site.budget.is_set()) {
    text +=
        fmt("  budget: {} W, trace{}\n", site.budget.fixed_w.value_or(-1), series_text(site.budget.trace, time_zero));
  }
  if (const auto& battery = site.battery) {
    const BatteryPolicy& policy = battery->policy;
    text += fmt("  battery: {} of {} J, {} W, rule {}, signal {}, thresholds {} {} {}, window {}\n",
                battery->initial_charge_j, battery->capacity_j, battery->charging_w, index_of(policy.rule),
                index_of(policy.signal), policy.threshold, policy.lower_threshold, policy.upper_threshold,
                policy.window_rows);
    text += fmt("    gives at most {} W, efficiency {}, shaves at {} W\n", battery->discharging_w.value_or(-1),
                battery->efficiency, policy.peak_w);
  }
  for (const Plant& plant : site.plants) {
    text += fmt("  plant of {} W, exports up to {} W at {}:{}\n", plant.peak_w, site.export_limit_w.value_or(-1),
                site.export_price_per_kwh, series_text(plant.trace, time_zero - plant.trace_delay));
  }
  for (const DraftCluster& cluster : drafted.clusters) {
    text += fmt("  cluster in partition {}\n", cluster.partition);
    for (const auto& [count, hardware, power, features, weight] : cluster.hosts) {
      text += fmt("    {} hosts: {} MiB; CPU {}; GPU {}", count, hardware.memory_mib,
                  pool_text(hardware.cpu, power.cpu), pool_text(hardware.gpu, power.gpu));
      if (hardware.gpu.has_power_cap) text += "; capped";
      text += fmt("; features {}, weight {}", join(features, " "), weight);
      if (hardware.speedup) text += fmt("; speedup {}", *hardware.speedup);
      if (hardware.sleep)
        text += fmt("; off after {}, boot {}", hardware.sleep->idle.count(), hardware.sleep->boot.count());
      text += '\n';
    }
  }
  return text;
}

std::string task_text(const DraftTask& drafted) {
  const Task& task = drafted.task;
  std::string text = fmt(
      "task {}: at {}, {} x ({} cores, {} MHz, {} MiB, {} GPUs), partition {}, duration {}, limit {}, deadline {}{};",
      task.id, task.submission.count(), task.node_count, task.cpu_count, task.cpu_capacity_mhz, task.memory_mib,
      task.gpu_count, task.partition, task.duration.count(), time_text(task.time_limit), time_text(task.deadline),
      task.deferrable ? ", deferrable" : "");
  if (task.recorded_wait) text += fmt(" waited {};", task.recorded_wait->count());
  for (const LabelColumn& label : label_columns) {
    if (task.*label.code != no_label) text += fmt(" {} {};", label.name, task.*label.code);
  }
  for (const Step& step : drafted.steps) text += fmt(" {}@{}/{}", step.length.count(), step.cpu_mhz, step.gpu_mhz);
  for (const std::int32_t parent : drafted.parent_ids) text += fmt("; after {}", parent);
  return text + '\n';
}

std::string policy_text(const BatchPolicy& policy) {
  return fmt("batch: backfill {}, exclusive {}, order {}\n", index_of(policy.backfill), policy.exclusive,
             index_of(policy.order));
}

std::string policy_text(const SlurmPolicy& policy) {
  const BackfillRules backfill = policy.backfill.value_or(BackfillRules{.interval = never});
  return fmt(
      "slurm: refresh {}, cycle {}, window {}, resolution {}, {} partitions, {} QOS, {} associations, {} reservations, "
      "{} downtimes, replay until {}\n",
      policy.priority.calc_period.count(), time_text(backfill.interval), backfill.window.count(),
      backfill.resolution.count(), policy.partitions.size(), policy.qos.size(), policy.associations.size(),
      policy.reservations.size(), policy.downtime.size(), time_text(policy.replay_until.value_or(never)));
}

std::string policy_text(const FilterPolicy& policy) {
  std::string text =
      fmt("subset {}, skips {}, GPU tasks need a GPU {}", policy.subset_size, policy.skips, policy.gpu_tasks_need_gpu);
  for (const Filter& filter : policy.filters) {
    text += fmt(", filter {} ({}, {})", index_of(filter.kind), filter.allocation_ratio, filter.limit);
  }
  for (const Weigher& weigher : policy.weighers)
    text += fmt(", weigher {} x {}", index_of(weigher.kind), weigher.multiplier);
  if (const auto& shift = policy.time_shift) {
    text +=
        fmt("\nshift: signal {}, forecast {} of {}, thresholds {} {}, window {}", index_of(shift->signal),
            shift->forecast, shift->forecast_rows, shift->short_threshold, shift->long_threshold, shift->window_rows);
    if (const auto& stopper = shift->stopper) {
      text += fmt("; stopper: forecast {} of {}, threshold {}, window {}", stopper->forecast, stopper->forecast_rows,
                  stopper->forecast_threshold, stopper->window_rows);
    }
  }
  return text + '\n';
}

std::string power_rules_text(const PowerRules& rules, Millis time_zero) {
  std::string text = fmt("power estimate {}", index_of(rules.estimate));
  if (const auto& shift = rules.shift) {
    text += fmt("; shift by up to {}, signal {}, forecast {}, trace{}", shift->max_delay.count(),
                index_of(shift->signal), index_of(shift->forecast), series_text(shift->forecast_trace, time_zero));
  }
  return text + '\n';
}

std::string failures_text(const FailureModel& model) {
  std::string text;
  if (const auto* traced = std::get_if<TracedFailures>(&model)) {
    text = fmt("outages from {}, repeat {}:", traced->start_point, traced->repeat);
    for (const Outage& row : *traced->rows)
      text += fmt(" {}+{}@{}", row.wait.count(), row.length.count(), row.intensity);
  } else if (const auto* sampled = std::get_if<SampledFailures>(&model)) {
    text = "outages drawn from";
    for (const Sampler& sampler : {sampled->wait_hours, sampled->length_hours, sampled->intensity}) {
      text += fmt(" law {} ({}, {})", index_of(sampler.law), sampler.first, sampler.second);
    }
  }
  return text.empty() ? text : text + '\n';
}

}  // namespace

Scenario Draft::build() const {
  Scenario scenario = settings;
  scenario.topology = topology_of(*this);
  scenario.workload = workload_of(*this);
  return scenario;
}

std::string Draft::describe() const {
  std::string text = fmt("{}, seed {}, a sample every {} ms, running totals {}, at most {} failures\n",
                         settings.scaling == Scaling::perfect ? "Perfect" : "NoDelay", settings.seed,
                         settings.exports.interval.count(), settings.exports.running_totals, settings.max_failures);
  text += std::visit([](const auto& policy) { return policy_text(policy); }, settings.policy);
  if (const PowerRules* rules = power_rules_of(settings.policy))
    text += power_rules_text(*rules, settings.workload.time_zero);
  text += failures_text(settings.failures);
  if (const auto& model = settings.checkpoints) {
    text += fmt("checkpoints: every {} ms for {} ms, scaling {}\n", model->interval.count(), model->duration.count(),
                model->interval_scaling);
  }
  for (const DraftSite& site : sites) text += site_text(site, settings.workload.time_zero);
  for (const DraftTask& task : tasks) text += task_text(task);
  return text;
}

void Draft::for_each_host_entry(const std::function<void(DraftHosts&)>& change) {
  for (DraftSite& site : sites) {
    for (DraftCluster& cluster : site.clusters) std::ranges::for_each(cluster.hosts, change);
  }
}

}  // namespace rackcast::testing::plain

#include "config/checks/combination_checks.hpp"

#include <algorithm>
#include <array>
#include <set>
#include <span>
#include <utility>

#include "base/text.hpp"
#include "config/build/build_model.hpp"
#include "config/checks/slurm_checks.hpp"
#include "model/batch_rules.hpp"
#include "model/partitions.hpp"

namespace rackcast {
namespace {

constexpr double most_output_rows = 1e11;

// Gives the names, in quotes, of the partitions that match none of `known`.
std::vector<std::string> partitions_without_match(const std::vector<std::string>& partitions,
                                                  const ClusterNames& known) {
  std::vector<std::string> unmatched;
  for (const std::string& name : partitions) {
    if (!cluster_of_partition(name, known)) unmatched.push_back(in_quotes(name));
  }
  return unmatched;
}

std::string first_of_names(std::span<const std::string> names) {
  constexpr std::size_t most_shown = 20;
  return join(names.first(std::min(names.size(), most_shown)), ", ") + (names.size() > most_shown ? ", ..." : "");
}

class CombinationChecker {
 public:
  CombinationChecker(const ScenarioSpace& space, const CheckedVariants& variants, const PartLabels& labels,
                     const TraceCatalog& traces, Findings& findings, std::stop_token stop)
      : space_(space),
        variants_(variants),
        labels_(labels),
        traces_(traces),
        findings_(findings),
        stop_(std::move(stop)) {}

  void check(std::size_t scenario) {
    scenario_ = scenario;
    const auto& topology = variants_.topologies[variant_of(ScenarioPart::topology)];
    const auto& workload = variants_.workloads[variant_of(ScenarioPart::workload)];
    const auto& policy = variants_.policies[variant_of(ScenarioPart::policy)];
    const auto& exports = variants_.exports[variant_of(ScenarioPart::export_model)];
    if (!topology) return;
    const TopologyFacts& facts = *topology->facts;
    const TaskFacts* tasks = workload ? workload->facts : nullptr;
    if (workload) check_workload_on(facts, *workload);
    if (policy) {
      if (workload && !policy->lists_partitions) check_partitions_on(*topology, *workload);
      if (policy->is_slurm) check_hosts_of_slurm();
      if (policy->is_slurm && workload) check_slurm_with(*workload);
      check_policy_on(facts, tasks, *policy);
      check_budget_under(facts, *policy);
      if (policy->power.shift) check_shift_on(facts, tasks, *policy->power.shift);
      if (policy->is_conservative && workload && !facts.has_power_saving) check_conservative(*workload);
    }
    if (exports) check_exports_on(facts, tasks != nullptr ? tasks->span : Millis{0}, *exports);
  }

 private:
  [[nodiscard]] std::size_t variant_of(ScenarioPart part) const { return space_.variant_in(scenario_, part); }
  [[nodiscard]] Json settings_of(ScenarioPart part) const { return space_.settings_in(scenario_, part); }
  [[nodiscard]] std::string label(ScenarioPart part) const { return in_quotes(labels_.in(scenario_, part)); }

  // True once for each topic and entry of a list. As with `Findings::is_first`, each message needs a topic of its own.
  bool is_news(std::string_view topic, ScenarioPart part) {
    return told_.emplace(topic, space_.entry_in(scenario_, part)).second;
  }

  void warn_about(ScenarioPart part, std::string_view complaint) {
    findings_.warn(settings_of(part), {.key = space_.entry_name(scenario_, part)}, complaint);
  }

  void refuse_about(ScenarioPart part, std::string_view complaint) {
    findings_.refuse(settings_of(part), {.key = space_.entry_name(scenario_, part)}, complaint);
  }

  void check_workload_on(const TopologyFacts& topology, const WorkloadVariant& workload) {
    constexpr ScenarioPart part = ScenarioPart::workload;
    const Task& hungriest = *workload.facts->hungriest;
    if (workload.is_guessed_mib && static_cast<double>(hungriest.memory_mib) > topology.most_memory_mib &&
        is_news("memory", part)) {
      warn_about(
          part,
          fmt(R"(has its mem_capacity read as MiB, so task {} needs {} MiB, more than any host of {} has; if the )"
              R"(trace is in kB, set "memoryUnit": "kB")",
              hungriest.id, with_thousands(hungriest.memory_mib), label(ScenarioPart::topology)));
    }
    if (topology.has_gpu_power_cap && workload.scaling == Scaling::no_delay && is_news("cap", part)) {
      refuse_about(part,
                   fmt(R"(has the scalingPolicy NoDelay, under which the gpuPowerCap of {} would save power and cost )"
                       R"(no time; set "scalingPolicy": "Perfect")",
                       label(ScenarioPart::topology)));
    }
    check_core_speeds(topology, workload);
    check_gpu_speeds(topology, *workload.facts);
  }

  // A load is a task's demand in MHz, divided by the speed of its host. If the workload and the topology were written
  // with different hardware in mind, every load is wrong, and the energy still looks plausible.
  void check_core_speeds(const HostFacts& hosts, const WorkloadVariant& workload) {
    constexpr ScenarioPart part = ScenarioPart::topology;
    // Clocks that are this close are taken for those of one kind of core.
    constexpr double alike_speeds = 1.1;
    const TaskFacts& tasks = *workload.facts;
    if (tasks.fastest_core_mhz == 0 || !hosts.fastest_plain_core || !hosts.slowest_plain_core) return;
    const auto warn = [&](const HostSpeed& core, double tasks_mhz, std::string_view effect) {
      warn_about(part, fmt("has the host {} with a coreSpeed of {:.6g} MHz and no speedup, while the tasks of {} "
                           "ran at {:.6g} MHz; there they {}. Set the host's speedup, or 1 to keep their times",
                           in_quotes(core.host), core.mhz, label(ScenarioPart::workload), tasks_mhz, effect));
    };
    if (hosts.fastest_plain_core->mhz > alike_speeds * tasks.fastest_core_mhz && is_news("faster cores", part)) {
      warn(*hosts.fastest_plain_core, tasks.fastest_core_mhz, "draw less power, and end no sooner");
    }
    // Under `Perfect` a task that lacks MHz does take longer.
    if (workload.scaling != Scaling::no_delay) return;
    if (alike_speeds * hosts.slowest_plain_core->mhz < tasks.slowest_core_mhz && is_news("slower cores", part)) {
      warn(*hosts.slowest_plain_core, tasks.slowest_core_mhz, "draw more power, and end no later");
    }
  }

  void check_gpu_speeds(const HostFacts& hosts, const TaskFacts& tasks) {
    constexpr ScenarioPart part = ScenarioPart::topology;
    constexpr double least_likely_load = 0.01;
    if (!hosts.weakest_gpu || tasks.highest_gpu_demand_mhz >= least_likely_load * hosts.weakest_gpu->mhz) return;
    if (tasks.highest_gpu_demand_mhz > 0) {
      if (!is_news("almost idle GPUs", part)) return;
      warn_about(part, fmt("has the host {} with GPUs of {:.9g} MHz each, which is coreCount × coreSpeed, "
                           "while no task of {} demands more than {:.6g} MHz, so the GPUs stay almost idle",
                           in_quotes(hosts.weakest_gpu->host), hosts.weakest_gpu->mhz, label(ScenarioPart::workload),
                           tasks.highest_gpu_demand_mhz));
    } else if (tasks.reserves_gpus && tasks.tasks->is_job_log && is_news("idle GPUs", part)) {
      warn_about(part, fmt("has GPUs that stay idle, since the tasks of {} reserve them but have no "
                           "gpu_usage, so the energy is too low; give --gpu-usage to import or twin",
                           label(ScenarioPart::workload)));
    }
  }

  void check_partitions_on(const TopologyVariant& topology, const WorkloadVariant& workload) {
    constexpr ScenarioPart part = ScenarioPart::workload;
    const std::vector<std::string>& partitions = workload.facts->tasks->partitions;
    if (partitions.empty() || !compared_partitions_.emplace(topology.partitions, workload.facts).second) return;
    const std::vector<std::string> unmatched =
        partitions_without_match(partitions, {topology.partitions->begin(), topology.partitions->end()});
    const std::size_t count = unmatched.size();
    // A log that is replayed on one cluster, under any name, is meant to run there whole.
    const bool is_whole_on_one = count == partitions.size() && topology.partitions->size() == 1;
    if (count == 0 || is_whole_on_one || !is_news("partitions", part)) return;
    warn_about(part, fmt("has {} that no cluster of {} is named after, whose tasks may use any cluster: {}",
                         count_of(count, "partition"), label(ScenarioPart::topology), first_of_names(unmatched)));
  }

  void check_hosts_of_slurm() {
    using enum ScenarioPart;
    const std::size_t variant = variant_of(topology);
    if (told_.contains({"hosts", space_.entry_in(scenario_, policy)})) return;
    if (!checked_hosts_.emplace(variant, variant_of(policy)).second) return;
    throw_if_stopped(stop_);
    if (std::exchange(variant_of_entries_, variant) != variant) {
      host_entries_ = build_topology(settings_of(topology), traces_, nullptr, built_hosts_).entries;
    }
    const Json settings = settings_of(policy);
    const std::size_t refusals = findings_.refusal_count();
    check_slurm_hosts(part_fields(settings, policy), {.key = space_.entry_name(scenario_, policy)}, host_entries_,
                      label(topology), findings_);
    if (findings_.refusal_count() > refusals) is_news("hosts", policy);
  }

  void check_slurm_with(const WorkloadVariant& tasks) {
    using enum ScenarioPart;
    if (!checked_slurm_.emplace(tasks.facts, variant_of(policy)).second) return;
    const Json settings = settings_of(policy);
    const Fields slurm = part_fields(settings, policy);
    check_slurm_dates(slurm, {.key = space_.entry_name(scenario_, policy)}, tasks.whole.own_time_zero(), findings_);
    ClusterNames listed;
    for (const Fields& partition : slurm.objects("partitions")) listed.insert(partition.text("name"));
    const std::vector<std::string> unmatched = partitions_without_match(tasks.facts->tasks->partitions, listed);
    if (!listed.empty() && !unmatched.empty() && is_news("unlisted", policy)) {
      warn_about(policy, fmt("lacks {} of {}, whose tasks go to the default partition, or without one to any host: {}",
                             count_of(unmatched.size(), "partition"), label(workload), first_of_names(unmatched)));
    }
    if (!slurm.has("replayUntil") || slurm.millis("replayUntil") <= tasks.whole.own_time_zero()) return;
    if (!tasks.facts->has_recorded_waits && is_news("nothing to replay", policy)) {
      refuse_about(policy, fmt("has replayUntil, which needs the column recorded_wait, and no task of {} has one",
                               label(workload)));
    }
    const Millis last = tasks.whole.own_time_zero() + tasks.facts->tasks->tasks.back().submission;
    if (slurm.millis("replayUntil") > last && is_news("all replayed", policy)) {
      warn_about(policy,
                 fmt("has a replayUntil after the last submission in the trace of {}, {}, so the summary has no waits",
                     label(workload), iso_instant(last)));
    }
  }

  void check_policy_on(const TopologyFacts& topology, const TaskFacts* tasks, const PolicyVariant& policy) {
    constexpr ScenarioPart part = ScenarioPart::policy;
    if (policy.is_conservative && topology.has_power_saving && is_news("powerSaving", part)) {
      refuse_about(
          part,
          fmt("has conservative backfilling, whose reservations a boot would break, and {} has powerSaving; use easy",
              label(ScenarioPart::topology)));
    }
    if (policy.starts_as_recorded && tasks != nullptr && !tasks->has_recorded_waits &&
        is_news("recorded", ScenarioPart::workload)) {
      refuse_about(part, fmt("has the type recorded, which needs the column recorded_wait, and no task of {} has one",
                             label(ScenarioPart::workload)));
    }
    if (!policy.shifts_by) return;
    const bool by_price = policy.shifts_by == Signal::price;
    if (!topology.traced_signals.contains(*policy.shifts_by) &&
        is_news(by_price ? "time-shifting by price" : "time-shifting", part)) {
      warn_about(
          part,
          fmt("is time-shifting, which holds each deferrable task until its latest start since {} has no {}",
              label(ScenarioPart::topology),
              by_price ? "price trace for the signal price; set priceTracePath" : "carbon trace; set carbonTracePath"));
    }
    if (tasks != nullptr && !tasks->can_defer && is_news("deferrable", ScenarioPart::workload)) {
      warn_about(part,
                 fmt("is time-shifting, which holds nothing back since {} has no deferrable task with a deadline; see "
                     "deferAll",
                     label(ScenarioPart::workload)));
    }
  }

  void check_budget_under(const TopologyFacts& topology, const PolicyVariant& policy) {
    constexpr ScenarioPart part = ScenarioPart::policy;
    if (topology.has_budget && !policy.can_keep_budget && is_news("budget", part)) {
      refuse_about(part,
                   fmt("cannot plan for the powerBudget of {}; only the type slurm can, and batch with the backfill "
                       "none or easy",
                       label(ScenarioPart::topology)));
    }
    if (!has_any_budget_ && policy.power.estimate != PowerRules{}.estimate && is_news("estimate", part)) {
      warn_about(part, "has a powerEstimate, which has no effect since no topology has a powerBudget");
    }
  }

  void check_shift_on(const TopologyFacts& topology, const TaskFacts* tasks, const StartShift& shift) {
    constexpr ScenarioPart part = ScenarioPart::policy;
    const SiteTrace& trace = site_trace_of(shift.signal);
    if (!shift.forecast_trace && !topology.traced_signals.contains(shift.signal) && is_news(trace.key, part)) {
      warn_about(part, fmt("has a shift, which holds no task since {} has no {} trace to follow; set {}",
                           label(ScenarioPart::topology), trace.name, trace.key));
    }
    // In a sweep, a maxDelay of 0 is the baseline of the others.
    if (shift.max_delay > Millis{0} || (space_.is_swept(part) && has_any_max_delay_)) return;
    if (tasks != nullptr && !tasks->can_defer && is_news("maxDelay", part)) {
      warn_about(part,
                 fmt("has a shift, which holds no task since it has no maxDelay, and {} has no deferrable task with a "
                     "deadline",
                     label(ScenarioPart::workload)));
    }
  }

  void check_conservative(const WorkloadVariant& tasks) {
    using enum ScenarioPart;
    const std::array variants{variant_of(topology), variant_of(workload), variant_of(policy)};
    if (!checked_conservative_.insert(variants).second) return;
    throw_if_stopped(stop_);
    try {
      check_batch_policy({.topology = std::make_shared<Topology>(
                              build_topology(settings_of(topology), traces_, nullptr, built_hosts_)),
                          .workload = tasks.whole,
                          .scaling = tasks.scaling,
                          .policy = build_policy(settings_of(policy), traces_)});
    } catch (const InputError& error) {
      if (!is_news("conservative", policy)) return;
      refuse_about(policy, fmt("cannot run {} on {}: {}", label(workload), label(topology), error.what()));
    }
  }

  void check_exports_on(const TopologyFacts& topology, Millis span, const ExportVariant& exports) {
    constexpr ScenarioPart part = ScenarioPart::export_model;
    const double rows = in_ms(span) / in_ms(exports.interval) * (exports.wants_hosts ? topology.hosts : 1);
    if (rows > most_output_rows && is_news("rows", part)) {
      refuse_about(
          part, fmt("has an exportInterval of {:.15g} s, which over the {:.0f} days of {} makes {:.2g} rows; a run "
                    "may have 1e11",
                    in_seconds(exports.interval), in_ms(span) / in_ms(one_day), label(ScenarioPart::workload), rows));
    }
    if (topology.has_datacenters && !exports.chooses_totals && is_news("totals", part)) {
      warn_about(part,
                 "does not set runningTotals, so energy, carbon and times are amounts per sample, where OpenDC3 with "
                 "datacenters writes running totals; set it to true or false");
    }
  }

  const ScenarioSpace& space_;
  const CheckedVariants& variants_;
  const PartLabels& labels_;
  const TraceCatalog& traces_;
  Findings& findings_;
  std::stop_token stop_;
  std::size_t scenario_ = 0;  // The scenario that is being checked.
  BuiltHosts built_hosts_;
  bool has_any_budget_ = std::ranges::any_of(
      variants_.topologies, [](const auto& topology) { return !topology || topology->facts->has_budget; });
  bool has_any_max_delay_ = std::ranges::any_of(variants_.policies, [](const auto& policy) {
    return policy && policy->power.shift && policy->power.shift->max_delay > Millis{0};
  });
  std::set<std::pair<const void*, const void*>> compared_partitions_;
  std::set<std::array<std::size_t, 3>> checked_conservative_;
  std::set<std::pair<std::size_t, std::size_t>> checked_hosts_;
  std::set<std::pair<const TaskFacts*, std::size_t>> checked_slurm_;
  std::optional<std::size_t> variant_of_entries_;  // The topology that `host_entries_` belongs to.
  SharedVector<HostEntry> host_entries_;
  std::set<std::pair<std::string_view, std::size_t>> told_;
};

}  // namespace

void check_combinations(const ScenarioSpace& space, const CheckedVariants& variants, const PartLabels& labels,
                        const TraceCatalog& traces, Findings& findings, const std::stop_token& stop) {
  CombinationChecker checker(space, variants, labels, traces, findings, stop);
  for (std::size_t scenario = 0; scenario < space.size(); ++scenario) checker.check(scenario);
}

}  // namespace rackcast

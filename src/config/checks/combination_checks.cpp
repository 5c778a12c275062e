#include "config/checks/combination_checks.hpp"

#include <algorithm>
#include <array>
#include <set>
#include <span>
#include <utility>

#include "base/text.hpp"
#include "config/build/build_model.hpp"
#include "config/checks/slurm_checks.hpp"
#include "config/checks/speed_checks.hpp"
#include "model/batch_rules.hpp"
#include "model/partitions.hpp"

namespace rackcast {
namespace {

constexpr double most_output_rows = 1e11;

// The names are in quotes.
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
    const auto& topology = variants_.topologies[space_.variant_in(scenario, ScenarioPart::topology)];
    const auto& workload = variants_.workloads[space_.variant_in(scenario, ScenarioPart::workload)];
    const auto& policy = variants_.policies[space_.variant_in(scenario, ScenarioPart::policy)];
    const auto& exports = variants_.exports[space_.variant_in(scenario, ScenarioPart::export_model)];
    if (!topology) return;
    if (workload) check_workload_on(*topology, *workload, scenario);
    if (workload && policy && !policy->lists_partitions) check_partitions_on(*topology, *workload, scenario);
    if (policy && policy->is_slurm) check_hosts_of_slurm(scenario);
    if (policy && policy->is_slurm && workload) check_slurm_with(*workload, scenario);
    if (policy) check_policy_on(*topology->facts, workload ? workload->facts : nullptr, *policy, scenario);
    if (policy) check_budget_under(*topology->facts, *policy, scenario);
    if (policy && policy->power.shift) {
      check_shift_on(*topology->facts, workload ? workload->facts : nullptr, *policy->power.shift, scenario);
    }
    if (policy && policy->is_conservative && workload && !topology->facts->has_power_saving) {
      check_conservative(*workload, scenario);
    }
    if (exports) check_exports_on(*topology->facts, workload ? workload->facts->span : Millis{0}, *exports, scenario);
  }

 private:
  // True once for each topic and entry of a list.
  bool is_news(std::string_view topic, std::size_t scenario, ScenarioPart part) {
    return told_.emplace(topic, space_.entry_in(scenario, part)).second;
  }

  void warn_about(std::size_t scenario, ScenarioPart part, std::string_view complaint) {
    findings_.warn(space_.settings_in(scenario, part), {.key = space_.entry_name(scenario, part)}, complaint);
  }

  void refuse_about(std::size_t scenario, ScenarioPart part, std::string_view complaint) {
    findings_.refuse(space_.settings_in(scenario, part), {.key = space_.entry_name(scenario, part)}, complaint);
  }

  [[nodiscard]] std::string label(std::size_t scenario, ScenarioPart part) const {
    return in_quotes(labels_.in(scenario, part));
  }

  void check_speeds(const TopologyFacts& topology, const WorkloadVariant& workload, std::size_t scenario) {
    constexpr ScenarioPart part = ScenarioPart::topology;
    const auto name = [&] { return label(scenario, ScenarioPart::workload); };
    for (const SpeedDoubt& doubt : doubts_about_speeds(topology, workload, name)) {
      if (is_news(doubt.topic, scenario, part)) warn_about(scenario, part, doubt.complaint);
    }
  }

  void check_workload_on(const TopologyVariant& topology, const WorkloadVariant& workload, std::size_t scenario) {
    constexpr ScenarioPart part = ScenarioPart::workload;
    const Task& hungriest = *workload.facts->hungriest;
    if (workload.is_guessed_mib && static_cast<double>(hungriest.memory_mib) > topology.facts->most_memory_mib &&
        is_news("memory", scenario, part)) {
      warn_about(
          scenario, part,
          fmt(R"(has its mem_capacity read as MiB, so task {} needs {} MiB, more than any host of {} has; if the )"
              R"(trace is in kB, set "memoryUnit": "kB")",
              hungriest.id, with_thousands(hungriest.memory_mib), label(scenario, ScenarioPart::topology)));
    }
    if (topology.facts->has_gpu_power_cap && workload.scaling == Scaling::no_delay && is_news("cap", scenario, part)) {
      refuse_about(scenario, part,
                   fmt(R"(has the scalingPolicy NoDelay, under which the gpuPowerCap of {} would save power and cost )"
                       R"(no time; set "scalingPolicy": "Perfect")",
                       label(scenario, ScenarioPart::topology)));
    }
    check_speeds(*topology.facts, workload, scenario);
  }

  void check_partitions_on(const TopologyVariant& topology, const WorkloadVariant& workload, std::size_t scenario) {
    constexpr ScenarioPart part = ScenarioPart::workload;
    const std::vector<std::string>& partitions = workload.facts->tasks->partitions;
    if (partitions.empty() || !compared_partitions_.emplace(topology.partitions, workload.facts).second) return;
    const std::vector<std::string> unmatched =
        partitions_without_match(partitions, {topology.partitions->begin(), topology.partitions->end()});
    const std::size_t count = unmatched.size();
    // A log that is replayed on one cluster, under any name, is meant to run there whole.
    const bool is_whole_on_one = count == partitions.size() && topology.partitions->size() == 1;
    if (count == 0 || is_whole_on_one || !is_news("partitions", scenario, part)) return;
    warn_about(scenario, part,
               fmt("has {} that no cluster of {} is named after, whose tasks may use any cluster: {}",
                   count_of(count, "partition"), label(scenario, ScenarioPart::topology), first_of_names(unmatched)));
  }

  void check_hosts_of_slurm(std::size_t scenario) {
    using enum ScenarioPart;
    const std::size_t variant = space_.variant_in(scenario, topology);
    if (told_.contains({"hosts", space_.entry_in(scenario, policy)})) return;
    if (!checked_hosts_.emplace(variant, space_.variant_in(scenario, policy)).second) return;
    throw_if_stopped(stop_);
    if (std::exchange(variant_of_entries_, variant) != variant) {
      host_entries_ = build_topology(space_.settings_in(scenario, topology), traces_, nullptr, built_hosts_).entries;
    }
    const Json settings = space_.settings_in(scenario, policy);
    const std::size_t refusals = findings_.refusal_count();
    check_slurm_hosts(part_fields(settings, policy), {.key = space_.entry_name(scenario, policy)}, host_entries_,
                      label(scenario, topology), findings_);
    if (findings_.refusal_count() > refusals) is_news("hosts", scenario, policy);
  }

  void check_slurm_with(const WorkloadVariant& tasks, std::size_t scenario) {
    using enum ScenarioPart;
    if (!checked_slurm_.emplace(tasks.facts, space_.variant_in(scenario, policy)).second) return;
    const Json settings = space_.settings_in(scenario, policy);
    const Fields slurm = part_fields(settings, policy);
    check_slurm_dates(slurm, {.key = space_.entry_name(scenario, policy)}, tasks.whole.own_time_zero(), findings_);
    ClusterNames listed;
    for (const Fields& partition : slurm.objects("partitions")) listed.insert(partition.text("name"));
    const std::vector<std::string> unmatched = partitions_without_match(tasks.facts->tasks->partitions, listed);
    if (!listed.empty() && !unmatched.empty() && is_news("unlisted", scenario, policy)) {
      warn_about(scenario, policy,
                 fmt("lacks {} of {}, whose tasks go to the default partition, or without one to any host: {}",
                     count_of(unmatched.size(), "partition"), label(scenario, workload), first_of_names(unmatched)));
    }
    if (!slurm.has("replayUntil") || slurm.millis("replayUntil") <= tasks.whole.own_time_zero()) return;
    if (!tasks.facts->has_recorded_waits && is_news("replayUntil", scenario, policy)) {
      refuse_about(scenario, policy,
                   fmt("has replayUntil, which needs the column recorded_wait, and no task of {} has one",
                       label(scenario, workload)));
    }
    const Millis last = tasks.whole.own_time_zero() + tasks.facts->tasks->tasks.back().submission;
    if (slurm.millis("replayUntil") > last && is_news("replayUntil", scenario, policy)) {
      warn_about(scenario, policy,
                 fmt("has a replayUntil after the last submission in the trace of {}, {}, so the summary has no waits",
                     label(scenario, workload), iso_instant(last)));
    }
  }

  void check_policy_on(const TopologyFacts& topology, const TaskFacts* tasks, const PolicyVariant& policy,
                       std::size_t scenario) {
    constexpr ScenarioPart part = ScenarioPart::policy;
    if (policy.is_conservative && topology.has_power_saving && is_news("conservative", scenario, part)) {
      refuse_about(
          scenario, part,
          fmt("has conservative backfilling, whose reservations a boot would break, and {} has powerSaving; use easy",
              label(scenario, ScenarioPart::topology)));
    }
    if (policy.starts_as_recorded && tasks != nullptr && !tasks->has_recorded_waits &&
        is_news("recorded", scenario, ScenarioPart::workload)) {
      refuse_about(scenario, part,
                   fmt("has the type recorded, which needs the column recorded_wait, and no task of {} has one",
                       label(scenario, ScenarioPart::workload)));
    }
    if (!policy.shifts_by) return;
    const bool by_price = policy.shifts_by == Signal::price;
    if (!topology.traced_signals.contains(by_price ? Signal::price : Signal::carbon) &&
        is_news("signal", scenario, part)) {
      warn_about(
          scenario, part,
          fmt("is time-shifting, which holds each deferrable task until its latest start since {} has no {}",
              label(scenario, ScenarioPart::topology),
              by_price ? "price trace for the signal price; set priceTracePath" : "carbon trace; set carbonTracePath"));
    }
    if (tasks != nullptr && !tasks->can_defer && is_news("deferrable", scenario, ScenarioPart::workload)) {
      warn_about(scenario, part,
                 fmt("is time-shifting, which holds nothing back since {} has no deferrable task with a deadline; see "
                     "deferAll",
                     label(scenario, ScenarioPart::workload)));
    }
  }

  void check_budget_under(const TopologyFacts& topology, const PolicyVariant& policy, std::size_t scenario) {
    constexpr ScenarioPart part = ScenarioPart::policy;
    if (topology.has_budget && !policy.can_keep_budget && is_news("budget", scenario, part)) {
      refuse_about(scenario, part,
                   fmt("cannot plan for the powerBudget of {}; only the type slurm can, and batch with the backfill "
                       "none or easy",
                       label(scenario, ScenarioPart::topology)));
    }
    if (!has_any_budget_ && policy.power.estimate != PowerRules{}.estimate && is_news("estimate", scenario, part)) {
      warn_about(scenario, part, "has a powerEstimate, which has no effect since no topology has a powerBudget");
    }
  }

  void check_shift_on(const TopologyFacts& topology, const TaskFacts* tasks, const StartShift& shift,
                      std::size_t scenario) {
    constexpr ScenarioPart part = ScenarioPart::policy;
    if (!shift.forecast_trace && !topology.traced_signals.contains(shift.signal) && is_news("signal", scenario, part)) {
      const SiteTrace& trace = site_trace_of(shift.signal);
      warn_about(scenario, part,
                 fmt("has a shift, which holds no task since {} has no {} trace to follow; set {}",
                     label(scenario, ScenarioPart::topology), trace.name, trace.key));
    }
    // In a sweep, a maxDelay of 0 is the baseline of the others.
    if (shift.max_delay > Millis{0} || (space_.is_swept(part) && has_any_max_delay_)) return;
    if (tasks != nullptr && !tasks->can_defer && is_news("maxDelay", scenario, part)) {
      warn_about(scenario, part,
                 fmt("has a shift, which holds no task since it has no maxDelay, and {} has no deferrable task with a "
                     "deadline",
                     label(scenario, ScenarioPart::workload)));
    }
  }

  void check_conservative(const WorkloadVariant& tasks, std::size_t scenario) {
    using enum ScenarioPart;
    const std::array variants{space_.variant_in(scenario, topology), space_.variant_in(scenario, workload),
                              space_.variant_in(scenario, policy)};
    if (!checked_conservative_.insert(variants).second) return;
    throw_if_stopped(stop_);
    try {
      check_batch_policy({.topology = std::make_shared<Topology>(
                              build_topology(space_.settings_in(scenario, topology), traces_, nullptr, built_hosts_)),
                          .workload = tasks.whole,
                          .scaling = tasks.scaling,
                          .policy = build_policy(space_.settings_in(scenario, policy), traces_)});
    } catch (const InputError& error) {
      if (!is_news("conservative", scenario, policy)) return;
      refuse_about(scenario, policy,
                   fmt("cannot run {} on {}: {}", label(scenario, workload), label(scenario, topology), error.what()));
    }
  }

  void check_exports_on(const TopologyFacts& topology, Millis span, const ExportVariant& exports,
                        std::size_t scenario) {
    constexpr ScenarioPart part = ScenarioPart::export_model;
    const double rows = in_ms(span) / in_ms(exports.interval) * (exports.wants_hosts ? topology.hosts : 1);
    if (rows > most_output_rows && is_news("rows", scenario, part)) {
      refuse_about(scenario, part,
                   fmt("has an exportInterval of {:.15g} s, which over the {:.0f} days of {} makes {:.2g} rows; a run "
                       "may have 1e11",
                       in_seconds(exports.interval), in_ms(span) / in_ms(one_day),
                       label(scenario, ScenarioPart::workload), rows));
    }
    if (topology.has_datacenters && !exports.chooses_totals && is_news("totals", scenario, part)) {
      warn_about(scenario, part,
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

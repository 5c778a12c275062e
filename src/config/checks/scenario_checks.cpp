#include "config/checks/scenario_checks.hpp"

#include <algorithm>
#include <chrono>
#include <map>
#include <set>

#include "base/text.hpp"
#include "config/build/build_model.hpp"
#include "config/checks/combination_checks.hpp"
#include "config/checks/slurm_checks.hpp"
#include "config/checks/sweep_checks.hpp"
#include "config/schema/settings.hpp"

namespace rackcast {
namespace {

// Further refusals would only repeat the earlier ones.
constexpr std::size_t most_refused_variants = 1000;

TaskFacts facts_of_tasks(const TaskSet& tasks) {
  TaskFacts facts{&tasks};
  for (const Task& task : tasks.tasks) {
    facts.span = std::max(facts.span, task.submission + task.profile.length());
    if (facts.hungriest == nullptr || task.memory_mib > facts.hungriest->memory_mib) facts.hungriest = &task;
    facts.can_defer |= task.deferrable && task.deadline != never;
    facts.has_recorded_waits |= task.recorded_wait.has_value();
    facts.reserves_gpus |= task.gpu_count > 0;
    if (task.profile.uses_gpu()) {
      facts.highest_gpu_demand_mhz = std::max(facts.highest_gpu_demand_mhz, peak_demand(task.profile).gpu_mhz);
    }
    if (tasks.is_job_log && task.cpu_count > 0 && task.cpu_capacity_mhz > 0) {
      const double core_mhz = task.cpu_capacity_mhz / task.cpu_count;
      facts.slowest_core_mhz = facts.fastest_core_mhz == 0 ? core_mhz : std::min(facts.slowest_core_mhz, core_mhz);
      facts.fastest_core_mhz = std::max(facts.fastest_core_mhz, core_mhz);
    }
  }
  return facts;
}

class ScenarioChecker {
 public:
  ScenarioChecker(const ScenarioSpace& space, const PartLabels& labels, TraceCatalog& traces, Findings& findings,
                  std::stop_token stop)
      : space_(space),
        labels_(labels),
        traces_(traces),
        findings_(findings),
        stop_(std::move(stop)),
        walk_{.outcomes = std::vector<PatchOutcome>(space.paths().size())} {}

  CheckedWorkloads check(bool may_lack_workload) && {
    using enum ScenarioPart;
    for (std::size_t variant = 0; variant < space_.variant_count(workload); ++variant) {
      const Json settings = space_.settings_in(space_.first_scenario_of(workload, variant), workload);
      // These settings have not been checked yet, so `build_scaling` cannot read them.
      checked_.keeps_equal_fragments |= part_fields(settings, workload).text("scalingPolicy") == "Perfect";
    }
    const CheckedVariants variants{
        .topologies = check_variants(topology, true, &ScenarioChecker::check_topology),
        .workloads = check_variants(workload, !may_lack_workload, &ScenarioChecker::check_workload),
        .policies = check_variants(policy, false, &ScenarioChecker::check_policy),
        .exports = check_variants(export_model, false, &ScenarioChecker::check_export_model)};
    check_variants(failure_model, false, &ScenarioChecker::check_failure_model);
    check_variants(checkpoint_model, false, &ScenarioChecker::check_checkpoint_model);
    check_swept_paths(space_.paths(), walk_.outcomes, topology_facts_, variants.policies, findings_);
    if (findings_.refusal_count() == 0) warn_of_merged_entries(space_, traces_, findings_);
    check_combinations(space_, variants, labels_, traces_, findings_, stop_);
    return std::move(checked_);
  }

 private:
  template <class Variant>
  using Check = std::optional<Variant> (ScenarioChecker::*)(const Json&, const KeyPath&, std::size_t scenario);

  template <class Variant>
  Variants<Variant> check_variants(ScenarioPart part, bool is_required, Check<Variant> check_one) {
    Variants<Variant> variants(space_.variant_count(part));
    std::size_t refused = 0;
    for (std::size_t variant = 0; variant < variants.size() && refused < most_refused_variants; ++variant) {
      throw_if_stopped(stop_);
      const std::size_t scenario = space_.first_scenario_of(part, variant);
      const Json settings = space_.settings_in(scenario, part, &walk_);
      const std::string name = space_.entry_name(scenario, part);
      // The keys of a topology file are named from its top.
      const bool is_file = part == ScenarioPart::topology && !part_fields(settings, part).text("pathToFile").empty();
      const KeyPath path{.key = is_file ? std::string_view() : name};
      const std::size_t refusals = findings_.refusal_count();
      if (settings.is_null()) {
        if (is_required) findings_.refuse(settings, {.key = list_name(part)}, "is missing or empty; it needs an entry");
      } else if (verify_settings(settings, *part_key(part).schema, path, traces_, findings_, &sound_hosts_)) {
        variants[variant] = (this->*check_one)(settings, path, scenario);
      } else if (part == ScenarioPart::workload) {
        check_trace_alone(settings);
      }
      refused += findings_.refusal_count() > refusals ? 1 : 0;
    }
    return variants;
  }

  std::optional<TopologyVariant> check_topology(const Json& settings, const KeyPath& path, std::size_t scenario) {
    const Json& spare = space_.spare_carbon_in(scenario);
    if (!spare.is_null() && !is_refused(spare)) traces_.load(spare, {.key = "an entry of carbonTracePaths"}, findings_);
    std::vector<std::string_view> names;
    const std::optional<TopologyFacts> facts =
        inspect_topology(settings, path, traces_, !spare.is_null(), names, inspected_hosts_, findings_);
    if (!facts) return std::nullopt;
    return TopologyVariant{&*topology_facts_.insert(*facts).first,
                           &*partition_lists_.emplace(names.begin(), names.end()).first};
  }

  std::optional<WorkloadVariant> check_workload(const Json& settings, const KeyPath& /*path*/, std::size_t scenario) {
    WorkloadRequest request = build_workload_request(settings, traces_);
    request.keeps_equal_fragments = checked_.keeps_equal_fragments;
    // A sample differs from seed to seed, and the whole trace bounds them all.
    request.sample_fraction = request.demand = 1;
    Workload workload;
    const auto read = [&] {
      workload = traces_.store().workload(request);
      for (const std::int64_t seed : traces_.store().seeds_of_supplied(request.folder.native())) {
        request.seed = seed;
        std::ignore = traces_.store().workload(request);
      }
    };
    if (!findings_.attempt(read)) return std::nullopt;
    const bool is_inferred = !request.inline_tasks && !request.memory_unit;
    const auto [known, is_new] = task_facts_.try_emplace(workload.tasks);
    if (is_new) {
      known->second = facts_of_tasks(*workload.tasks);
      checked_.loaded.push_back({labels_.in(scenario, ScenarioPart::workload), workload, is_inferred});
    } else if (is_inferred) {
      const auto is_same = [&](const LoadedWorkload& loaded) { return loaded.workload.tasks == workload.tasks; };
      std::ranges::find_if(checked_.loaded, is_same)->is_memory_unit_inferred = true;
    }
    return WorkloadVariant{&known->second, is_inferred && workload.memory_unit == MemoryUnit::mib, workload,
                           build_scaling(settings)};
  }

  // The problems of a trace are listed even if another key of its workload is wrong.
  void check_trace_alone(const Json& settings) {
    const Json* number = settings.find("pathToFile");
    if (number == nullptr || !number->integer() || !traces_[*number].is_sound.value_or(false)) return;
    WorkloadRequest request = build_workload_request(
        Json::of_object({{"pathToFile", *number}, {"memoryUnit", Json::of_text("MiB")}}), traces_);
    request.keeps_equal_fragments = checked_.keeps_equal_fragments;
    findings_.attempt([&] { std::ignore = traces_.store().workload(request); });
  }

  std::optional<PolicyVariant> check_policy(const Json& settings, const KeyPath& path, std::size_t /*scenario*/) {
    const Fields fields = part_fields(settings, ScenarioPart::policy);
    const bool is_batch = fields.text("type") == "batch";
    const bool is_slurm = fields.text("type") == "slurm";
    if (fields.text("type") == "timeshift" && fields.flag("memorize") && !fields.is_given("memorize") &&
        (!fields["weighers"].items().empty() || fields.integer("subsetSize") > 1) &&
        findings_.is_first("memorize", settings)) {
      findings_.warn(settings, path,
                     "ignores its weighers and subsetSize, since memorize is true by default; set it to false");
    }
    if (is_batch && fields.has("params") && !fields.has("policy") && !has_own_order(fields) &&
        findings_.is_first("params", settings)) {
      findings_.warn(settings, path,
                     "has params, which have no effect unless its order or policy is a Python function");
    }
    if (is_slurm && !check_slurm_entries(fields, path, findings_)) return std::nullopt;
    AllocationPolicy policy;
    if (!findings_.attempt([&] { policy = build_policy(settings, traces_); })) return std::nullopt;
    const auto* batch = std::get_if<BatchPolicy>(&policy);
    const bool is_supplied = is_batch && fields.has("policy");
    PolicyVariant variant{.is_conservative = batch != nullptr && batch->backfill == Backfill::conservative,
                          .is_batch = is_batch,
                          .is_supplied = is_supplied,
                          .starts_as_recorded = starts_as_recorded(policy),
                          .can_keep_budget = is_slurm || (batch != nullptr && batch->can_keep_budget() && !is_supplied),
                          .is_slurm = is_slurm,
                          .lists_partitions = is_slurm && !fields["partitions"].items().empty()};
    if (const TimeShift* shift = time_shift_of(policy)) variant.shifts_by = shift->signal;
    if (const PowerRules* rules = power_rules_of(policy)) variant.power = *rules;
    return variant;
  }

  std::optional<ExportVariant> check_export_model(const Json& settings, const KeyPath& path, std::size_t /*scenario*/) {
    const ExportModel model = build_export_model(settings);
    if (model.task_footprint && !model.wants(Table::job) && findings_.is_first("footprint", settings)) {
      findings_.warn(settings, path, "has taskFootprint, which has no effect since filesToExport lacks job");
    }
    return ExportVariant{model.interval, model.wants(Table::host),
                         part_fields(settings, ScenarioPart::export_model).is_given("runningTotals")};
  }

  // The name `nohSampler` suggests a number of hosts, but its draws are shares of them.
  void warn_of_host_numbers(const Fields& model, const KeyPath& path) {
    if (model.text("type") != "custom") return;
    const Fields share = model.object("nohSampler");
    for (const std::string_view name : {"value", "upper", "mean"}) {
      if (!share.schema().key(name).belongs_to(share.text("type")) || share.number(name) <= 1) continue;
      if (!findings_.is_first("share", share.json())) continue;
      findings_.warn(share[name], path.member("nohSampler").member(name),
                     fmt("is {:.15g}, but is a share of the hosts, not their number: a draw of 1 or more hits them all",
                         share.number(name)));
    }
  }

  std::optional<bool> check_failure_model(const Json& settings, const KeyPath& path, std::size_t /*scenario*/) {
    warn_of_host_numbers(part_fields(settings, ScenarioPart::failure_model), path);
    const FailureModel model = build_failure_model(settings, traces_);
    const auto* traced = std::get_if<TracedFailures>(&model);
    if (traced == nullptr || !traced->repeat || traced->rows->empty()) return true;
    if (std::ranges::any_of(*traced->rows, [](const Outage& row) { return row.wait > Millis{0}; })) return true;
    const std::string& file = traces_[*settings.find("pathToFile")].written;
    findings_.refuse(
        settings, path,
        fmt("repeats {}, whose failure_interval is always 0, so the outages would never let up; set repeat to false",
            file.empty() ? "a trace" : file));
    return std::nullopt;
  }

  // A bare `exportInterval` is in seconds, which misleads users into writing a `checkpointInterval` in seconds too.
  std::optional<bool> check_checkpoint_model(const Json& settings, const KeyPath& path, std::size_t /*scenario*/) {
    const Fields model = part_fields(settings, ScenarioPart::checkpoint_model);
    const std::int64_t interval_ms = model.integer("checkpointInterval");
    const std::int64_t duration_ms = model.integer("checkpointDuration");
    if (interval_ms >= duration_ms || model.is_given("checkpointDuration")) return true;
    const std::string complaint =
        fmt("has a checkpointInterval of {} ms, less than the {} ms that a checkpoint takes by default; a bare number "
            "is milliseconds",
            interval_ms, duration_ms);
    // With less than a minute between them, tasks would do little but write checkpoints, so seconds were meant.
    if (Millis{interval_ms} < std::chrono::minutes{1}) {
      findings_.refuse(settings, path,
                       fmt(R"({}, so write "{} s", or give checkpointDuration too)", complaint, interval_ms));
      return std::nullopt;
    }
    if (findings_.is_first("interval", settings)) findings_.warn(settings, path, complaint);
    return true;
  }

  const ScenarioSpace& space_;
  const PartLabels& labels_;
  TraceCatalog& traces_;
  Findings& findings_;
  std::stop_token stop_;
  CheckedWorkloads checked_;
  SweepWalk walk_;
  ListMemo<std::string> sound_hosts_;
  ListMemo<InspectedHosts> inspected_hosts_;
  std::map<std::shared_ptr<const TaskSet>, TaskFacts> task_facts_;
  std::set<TopologyFacts> topology_facts_;
  std::set<std::vector<std::string>> partition_lists_;
};

}  // namespace

CheckedWorkloads check_scenarios(const ScenarioSpace& space, const PartLabels& labels, TraceCatalog& traces,
                                 bool may_lack_workload, Findings& findings, const std::stop_token& stop) {
  return ScenarioChecker(space, labels, traces, findings, stop).check(may_lack_workload);
}

}  // namespace rackcast

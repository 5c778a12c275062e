#include "load/settings/scenario_checks.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "base/text.hpp"
#include "load/settings/build_model.hpp"
#include "load/settings/settings.hpp"
#include "load/settings/topology_checks.hpp"
#include "model/batch_rules.hpp"

namespace rackcast {
namespace {

// More would only repeat what has been said.
constexpr std::size_t most_refused_variants = 1000;
constexpr double most_output_rows = 1e11;

struct TaskFacts {
  const TaskSet* tasks = nullptr;
  Millis span{0};
  const Task* hungriest = nullptr;  // Of memory.
  bool can_defer = false;
};

TaskFacts facts_of_tasks(const TaskSet& tasks) {
  TaskFacts facts{&tasks};
  for (const Task& task : tasks.tasks) {
    facts.span = std::max(facts.span, task.submission + task.profile.length());
    if (facts.hungriest == nullptr || task.memory_mib > facts.hungriest->memory_mib) facts.hungriest = &task;
    facts.can_defer |= task.deferrable && task.deadline != never;
  }
  return facts;
}

// Why no host reads the key of a swept path; empty if one may.
std::string reason_for_no_effect(const SweptPath& path, bool has_gpus, std::uint32_t power_curves) {
  for (const SweepStep& step : path.steps) {
    const std::string_view name = step.key->name;
    if (!has_gpus && (name == "gpuPowerModel" || name == "gpuDistributionPolicy")) return "no host has a GPU";
  }
  if (path.steps.back().owner != &power_model_shape()) return "";
  const auto uses = [&](PowerCurve curve) { return (power_curves >> index_of(curve) & 1U) != 0; };
  const std::string_view name = path.steps.back().key->name;
  if (name == "idlePower" || name == "maxPower") {
    return power_curves == 1U << index_of(PowerCurve::constant) ? "the modelType constant reads only power" : "";
  }
  constexpr auto readers =
      std::to_array<std::pair<std::string_view, PowerCurve>>({{"power", PowerCurve::constant},
                                                              {"calibrationFactor", PowerCurve::mse},
                                                              {"exponent", PowerCurve::power_law},
                                                              {"asymUtil", PowerCurve::asymptotic},
                                                              {"dvfs", PowerCurve::asymptotic}});
  for (const auto& [key, curve] : readers) {
    if (key != name || uses(curve)) continue;
    return fmt("only the modelType {} reads {}", power_model_shape().key("modelType").choice_names()[index_of(curve)],
               name);
  }
  return "";
}

struct TopologyVariant {
  TopologyFacts facts;
  const std::vector<std::string>* partitions = nullptr;
};

struct WorkloadVariant {
  const TaskFacts* facts = nullptr;
  bool is_guessed_mib = false;
  Workload whole;  // Before any sample is drawn.
  Scaling scaling = Scaling::no_delay;
};

struct PolicyVariant {
  std::optional<Signal> shifts_by;
  bool is_conservative = false;
};

struct ExportVariant {
  Millis interval{0};
  bool wants_hosts = false;
  bool chooses_totals = false;
};

class ScenarioChecker {
 public:
  ScenarioChecker(const ScenarioSpace& space, const PartLabels& labels, TraceCatalog& traces, Findings& findings,
                  std::stop_token stop)
      : space_(space),
        labels_(labels),
        traces_(traces),
        findings_(findings),
        stop_(std::move(stop)),
        outcomes_(space.paths().size()) {}

  CheckedWorkloads check(bool may_lack_workload) && {
    using enum ScenarioPart;
    for (std::size_t variant = 0; variant < space_.variant_count(workload); ++variant) {
      const Json settings = space_.settings_in(space_.first_scenario_of(workload, variant), workload);
      checked_.keeps_equal_fragments |= build_scaling(settings) == Scaling::perfect;
    }
    topologies_ = check_variants(topology, true, &ScenarioChecker::check_topology);
    workloads_ = check_variants(workload, !may_lack_workload, &ScenarioChecker::check_workload);
    policies_ = check_variants(policy, false, &ScenarioChecker::check_policy);
    exports_ = check_variants(export_model, false, &ScenarioChecker::check_export_model);
    check_variants(failure_model, false, &ScenarioChecker::check_failure_model);
    check_variants(checkpoint_model, false, &ScenarioChecker::check_checkpoint_model);
    check_swept_paths();
    for (std::size_t scenario = 0; scenario < space_.size(); ++scenario) check_together(scenario);
    return std::move(checked_);
  }

 private:
  // Empty for a variant that is refused or absent.
  template <class Variant>
  using Variants = std::vector<std::optional<Variant>>;
  template <class Variant>
  using Check = std::optional<Variant> (ScenarioChecker::*)(const Json&, const KeyPath&, std::size_t scenario);

  [[nodiscard]] std::string name_of(std::size_t scenario, ScenarioPart part) const {
    return fmt("{}[{}]", list_name(part), space_.entries(part)[space_.entry_in(scenario, part)].position);
  }

  template <class Variant>
  Variants<Variant> check_variants(ScenarioPart part, bool is_required, Check<Variant> check_one) {
    Variants<Variant> variants(space_.variant_count(part));
    std::size_t refused = 0;
    for (std::size_t variant = 0; variant < variants.size() && refused < most_refused_variants; ++variant) {
      throw_if_stopped(stop_);
      const std::size_t scenario = space_.first_scenario_of(part, variant);
      const Json settings = space_.settings_in(scenario, part, outcomes_);
      const std::string name = name_of(scenario, part);
      // The keys of a topology file are named from its top.
      const bool is_file = part == ScenarioPart::topology && !part_fields(settings, part).text("pathToFile").empty();
      const KeyPath path{.key = is_file ? std::string_view() : name};
      const std::size_t refusals = findings_.refusal_count();
      if (settings.is_null()) {
        if (is_required) findings_.refuse(settings, {.key = list_name(part)}, "is missing or empty; it needs an entry");
      } else if (verify_settings(settings, *part_key(part).shape, path, traces_, findings_)) {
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
    const std::optional<TopologyFacts> facts = inspect_topology(settings, path, !spare.is_null(), names, findings_);
    if (!facts) return std::nullopt;
    return TopologyVariant{*facts, &*partition_lists_.emplace(names.begin(), names.end()).first};
  }

  std::optional<WorkloadVariant> check_workload(const Json& settings, const KeyPath& /*path*/, std::size_t scenario) {
    WorkloadRequest request = build_workload_request(settings, traces_);
    request.keeps_equal_fragments = checked_.keeps_equal_fragments;
    // A sample differs from seed to seed, and the whole trace bounds them all.
    request.sample_fraction = 1;
    Workload workload;
    if (!findings_.attempt([&] { workload = traces_.store().workload(request); })) return std::nullopt;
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
    if (fields.text("type") == "timeshift" && fields.flag("memorize") && !fields.is_given("memorize") &&
        (!fields["weighers"].items().empty() || fields.integer("subsetSize") > 1) &&
        findings_.is_first("memorize", settings)) {
      findings_.warn(settings, path,
                     "ignores its weighers and subsetSize, since memorize is true by default; set it to false");
    }
    const AllocationPolicy policy = build_policy(settings);
    const auto* batch = std::get_if<BatchPolicy>(&policy);
    const TimeShift* shift = time_shift_of(policy);
    return PolicyVariant{shift != nullptr ? std::optional(shift->signal) : std::nullopt,
                         batch != nullptr && batch->backfill == Backfill::conservative};
  }

  std::optional<ExportVariant> check_export_model(const Json& settings, const KeyPath& path, std::size_t /*scenario*/) {
    const ExportModel model = build_export_model(settings);
    if (model.task_footprint && !model.wants(Table::job) && findings_.is_first("footprint", settings)) {
      findings_.warn(settings, path, "has taskFootprint, which has no effect since filesToExport lacks job");
    }
    return ExportVariant{model.interval, model.wants(Table::host),
                         part_fields(settings, ScenarioPart::export_model).is_given("runningTotals")};
  }

  // The key's name suggests a number of hosts.
  void warn_of_host_numbers(const Fields& model, const KeyPath& path) {
    if (model.text("type") != "custom") return;
    const Fields share = model.object("nohSampler");
    for (const std::string_view name : {"value", "upper", "mean"}) {
      if (!share.shape().key(name).belongs_to(share.text("type")) || share.number(name) <= 1) continue;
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

  // The interval of an export model is in seconds, which misleads.
  std::optional<bool> check_checkpoint_model(const Json& settings, const KeyPath& path, std::size_t /*scenario*/) {
    const Fields model = part_fields(settings, ScenarioPart::checkpoint_model);
    const std::int64_t interval_ms = model.integer("checkpointInterval");
    const std::int64_t duration_ms = model.integer("checkpointDuration");
    if (interval_ms < duration_ms && !model.is_given("checkpointDuration") &&
        findings_.is_first("interval", settings)) {
      findings_.warn(settings, path,
                     fmt("has a checkpointInterval of {} ms, less than the {} ms that a checkpoint takes by default; "
                         "a bare number is milliseconds",
                         interval_ms, duration_ms));
    }
    return true;
  }

  void check_swept_paths() {
    // A part that is refused may hide where a path would have led.
    const bool is_all_sound = findings_.refusal_count() == 0;
    bool has_datacenters = false;
    bool has_gpus = false;
    std::uint32_t power_curves = 0;
    for (const auto& topology : topologies_) {
      if (!topology) continue;
      has_datacenters |= topology->facts.has_datacenters;
      has_gpus |= topology->facts.has_gpus;
      power_curves |= topology->facts.power_curves;
    }
    for (std::size_t index = 0; index < outcomes_.size(); ++index) {
      const PatchOutcome& outcome = outcomes_[index];
      const SweptPath& path = space_.paths()[index];
      const std::string reason = fmt("the type {} has no such key", outcome.other_type);
      if (has_datacenters && path.steps.back().key->kind == ValueKind::energy &&
          std::ranges::any_of(path.written, [](const Json& value) { return value.number().value_or(0) != 0; })) {
        path.warn(findings_, "has bare numbers, which are kWh here, though joules in a datacenter's own battery");
      }
      if (!outcome.missing_entry.empty()) {
        path.refuse(findings_, outcome.missing_entry);
      } else if (!outcome.has_landed && is_all_sound) {
        path.refuse(findings_,
                    fmt("changes no scenario: {}", outcome.other_type.empty() ? "it leads to nothing" : reason));
      } else if (outcome.has_landed && !outcome.other_type.empty()) {
        path.warn(findings_, fmt("leaves some scenarios unchanged: {}", reason));
      } else if (const std::string why = reason_for_no_effect(path, has_gpus, power_curves);
                 is_all_sound && !why.empty()) {
        path.warn(findings_, fmt("has no effect: {}", why));
      }
    }
  }

  // True once for each topic and entry of a list.
  bool is_news(std::string_view topic, std::size_t scenario, ScenarioPart part) {
    return told_.emplace(topic, space_.entry_in(scenario, part)).second;
  }

  void warn_about(std::size_t scenario, ScenarioPart part, std::string_view complaint) {
    findings_.warn(space_.settings_in(scenario, part), {.key = name_of(scenario, part)}, complaint);
  }

  void refuse_about(std::size_t scenario, ScenarioPart part, std::string_view complaint) {
    findings_.refuse(space_.settings_in(scenario, part), {.key = name_of(scenario, part)}, complaint);
  }

  [[nodiscard]] std::string label(std::size_t scenario, ScenarioPart part) const {
    return in_quotes(labels_.in(scenario, part));
  }

  void check_together(std::size_t scenario) {
    const auto& topology = topologies_[space_.variant_in(scenario, ScenarioPart::topology)];
    const auto& workload = workloads_[space_.variant_in(scenario, ScenarioPart::workload)];
    const auto& policy = policies_[space_.variant_in(scenario, ScenarioPart::policy)];
    const auto& exports = exports_[space_.variant_in(scenario, ScenarioPart::export_model)];
    if (!topology) return;
    if (workload) check_workload_on(*topology, *workload, scenario);
    if (policy) check_policy_on(topology->facts, workload ? workload->facts : nullptr, *policy, scenario);
    if (policy && policy->is_conservative && workload && !topology->facts.has_power_saving) {
      check_conservative(*workload, scenario);
    }
    if (exports) check_exports_on(topology->facts, workload ? workload->facts->span : Millis{0}, *exports, scenario);
  }

  void check_workload_on(const TopologyVariant& topology, const WorkloadVariant& workload, std::size_t scenario) {
    constexpr ScenarioPart part = ScenarioPart::workload;
    const Task& hungriest = *workload.facts->hungriest;
    if (workload.is_guessed_mib && static_cast<double>(hungriest.memory_mib) > topology.facts.most_memory_mib &&
        is_news("memory", scenario, part)) {
      warn_about(
          scenario, part,
          fmt(R"(has its mem_capacity read as MiB, so task {} needs {} MiB, more than any host of {} has; if the )"
              R"(trace is in kB, set "memoryUnit": "kB")",
              hungriest.id, with_thousands(hungriest.memory_mib), label(scenario, ScenarioPart::topology)));
    }
    const std::vector<std::string>& partitions = workload.facts->tasks->partitions;
    if (partitions.empty() || !compared_partitions_.emplace(topology.partitions, workload.facts).second) return;
    std::vector<std::string> unmatched;
    for (const std::string& name : partitions) {
      if (!std::ranges::contains(*topology.partitions, name)) unmatched.push_back(in_quotes(name));
    }
    const std::size_t count = unmatched.size();
    if (count == 0 || count == partitions.size() || !is_news("partitions", scenario, part)) return;
    constexpr std::size_t most_shown = 20;
    unmatched.resize(std::min(count, most_shown));
    warn_about(scenario, part,
               fmt("has {} that no cluster of {} is named after, whose tasks may use any cluster: {}{}",
                   count_of(count, "partition"), label(scenario, ScenarioPart::topology), join(unmatched, ", "),
                   count > most_shown ? ", ..." : ""));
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
    if (!policy.shifts_by) return;
    const bool by_price = policy.shifts_by == Signal::price;
    if (!(by_price ? topology.has_price_trace : topology.has_carbon_trace) && is_news("signal", scenario, part)) {
      warn_about(
          scenario, part,
          fmt("is time-shifting, which has no effect since {} has no {}", label(scenario, ScenarioPart::topology),
              by_price ? "price trace for the signal price; set priceTracePath" : "carbon trace; set carbonTracePath"));
    }
    if (tasks != nullptr && !tasks->can_defer && is_news("deferrable", scenario, ScenarioPart::workload)) {
      warn_about(scenario, part,
                 fmt("is time-shifting, which holds nothing back since {} has no deferrable task with a deadline; see "
                     "deferAll",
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
                              build_topology(space_.settings_in(scenario, topology), traces_, nullptr)),
                          .workload = tasks.whole,
                          .scaling = tasks.scaling,
                          .policy = build_policy(space_.settings_in(scenario, policy))});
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
  const PartLabels& labels_;
  TraceCatalog& traces_;
  Findings& findings_;
  std::stop_token stop_;
  CheckedWorkloads checked_;
  std::vector<PatchOutcome> outcomes_;
  Variants<TopologyVariant> topologies_;
  Variants<WorkloadVariant> workloads_;
  Variants<PolicyVariant> policies_;
  Variants<ExportVariant> exports_;
  std::map<std::shared_ptr<const TaskSet>, TaskFacts> task_facts_;
  std::set<std::vector<std::string>> partition_lists_;
  std::set<std::pair<const void*, const void*>> compared_partitions_;
  std::set<std::array<std::size_t, 3>> checked_conservative_;
  std::set<std::pair<std::string_view, std::size_t>> told_;
};

}  // namespace

CheckedWorkloads check_scenarios(const ScenarioSpace& space, const PartLabels& labels, TraceCatalog& traces,
                                 bool may_lack_workload, Findings& findings, const std::stop_token& stop) {
  return ScenarioChecker(space, labels, traces, findings, stop).check(may_lack_workload);
}

}  // namespace rackcast

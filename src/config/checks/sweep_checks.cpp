#include "config/checks/sweep_checks.hpp"

#include <algorithm>
#include <unordered_map>

#include "base/text.hpp"
#include "config/schema/settings.hpp"

namespace rackcast {
namespace {

// The reason why no host reads the key of a swept path. It is empty if some host may read the key.
std::string reason_for_no_effect(const SweptPath& path, bool has_gpus, const std::set<PowerCurve>& curves_in_use) {
  for (const SweepStep& step : path.steps) {
    const std::string_view name = step.key->name;
    if (!has_gpus && (name == "gpuPowerModel" || name == "gpuDistributionPolicy")) return "no host has a GPU";
  }
  if (path.steps.back().owner != &power_model_schema()) return "";

  const std::string_view name = path.steps.back().key->name;
  if (name == "idlePower" || name == "maxPower") {
    return curves_in_use == std::set{PowerCurve::constant} ? "the modelType constant reads only power" : "";
  }
  std::vector<std::string_view> readers;
  for (const CurveDefinition& curve : power_curves) {
    const std::optional<CurveParameter>& parameter = curve.parameter;
    const bool reads_key = parameter ? name == parameter->key || (name == "dvfs" && parameter->fit_with_dvfs)
                                     : name == "power" && curve.curve == PowerCurve::constant;
    if (reads_key && curves_in_use.contains(curve.curve)) return "";
    if (reads_key) readers.push_back(curve.name);
  }
  if (!readers.empty()) return fmt("only the modelType {} reads {}", join(readers, " or "), name);
  return "";
}

void warn_of_replaced_backfill(const SweptPath& path, const Variants<PolicyVariant>& policies, Findings& findings) {
  bool is_replaced = false;
  bool is_read = false;
  for (const auto& policy : policies) {
    if (policy && policy->is_batch) (policy->is_supplied ? is_replaced : is_read) = true;
  }
  if (!is_replaced) return;
  path.warn(findings, fmt("{}: a policy of your own takes the place of backfill",
                          is_read ? "leaves some scenarios unchanged" : "has no effect"));
}

// The entries are compared under the sweep's first values alone, since its other values overwrite the same keys.
void warn_of_merged_entries_of(ScenarioPart part, const ScenarioSpace& space, const TraceCatalog& traces,
                               Findings& findings) {
  std::unordered_map<std::string, std::size_t> first_scenario_like;
  for (const std::size_t scenario : space.first_scenarios(part)) {
    const std::string identity = settings_identity(space.settings_in(scenario, part), part_key(part), traces);
    const auto [first, is_new] = first_scenario_like.try_emplace(identity, scenario);
    if (is_new) continue;
    findings.warn(space.unswept_settings_in(scenario, part), {.key = space.entry_name(scenario, part)},
                  fmt("repeats the scenarios of {}, since the sweep overwrites all that they differ in",
                      space.entry_name(first->second, part)));
    return;
  }
}

}  // namespace

void warn_of_merged_entries(const ScenarioSpace& space, const TraceCatalog& traces, Findings& findings) {
  for (const ScenarioPart part : all_scenario_parts) {
    if (space.is_swept(part) && space.entries(part).size() > 1) {
      warn_of_merged_entries_of(part, space, traces, findings);
    }
  }
}

void check_swept_paths(std::span<const SweptPath> paths, std::span<const PatchOutcome> outcomes,
                       const std::set<TopologyFacts>& topologies, const Variants<PolicyVariant>& policies,
                       Findings& findings) {
  // A part that is refused may hide where a path would have led.
  const bool is_all_sound = findings.refusal_count() == 0;
  bool has_datacenters = false;
  bool has_gpus = false;
  std::set<PowerCurve> curves_in_use;
  for (const TopologyFacts& topology : topologies) {
    has_datacenters |= topology.has_datacenters;
    has_gpus |= topology.weakest_gpu.has_value();
    curves_in_use.insert(topology.curves_in_use.begin(), topology.curves_in_use.end());
  }
  for (std::size_t index = 0; index < outcomes.size(); ++index) {
    const PatchOutcome& outcome = outcomes[index];
    const SweptPath& path = paths[index];
    const std::string reason = fmt("the type {} has no such key", outcome.other_type);
    if (has_datacenters && path.steps.back().key->kind == ValueKind::energy &&
        std::ranges::any_of(path.written, [](const Json& value) { return value.number().value_or(0) != 0; })) {
      path.warn(findings, "has bare numbers, which are kWh here, though joules in a datacenter's own battery");
    }
    if (is_all_sound && outcome.has_landed && path.steps.back().key->name == "backfill") {
      warn_of_replaced_backfill(path, policies, findings);
    }
    if (!outcome.missing_entry.empty()) {
      path.refuse(findings, outcome.missing_entry);
    } else if (!outcome.has_landed && is_all_sound) {
      path.refuse(findings,
                  fmt("changes no scenario: {}", outcome.other_type.empty() ? "it leads to nothing" : reason));
    } else if (outcome.has_landed && !outcome.other_type.empty()) {
      path.warn(findings, fmt("leaves some scenarios unchanged: {}", reason));
    } else if (const std::string why = reason_for_no_effect(path, has_gpus, curves_in_use);
               is_all_sound && !why.empty()) {
      path.warn(findings, fmt("has no effect: {}", why));
    }
  }
}

}  // namespace rackcast

#include "twin/site/conf_policy.hpp"

#include <algorithm>
#include <array>
#include <optional>
#include <utility>

#include "base/text.hpp"
#include "io/text/csv_records.hpp"
#include "traces/import/sacct_rows.hpp"

namespace rackcast {
namespace {

// A name in slurm.conf, and that in the policy.
struct RenamedKey {
  std::string_view in_conf;
  std::string_view in_policy;
};

constexpr auto priority_weight_keys = std::to_array<RenamedKey>({{"PriorityWeightAge", "weightAge"},
                                                                 {"PriorityWeightFairshare", "weightFairshare"},
                                                                 {"PriorityWeightJobSize", "weightJobSize"},
                                                                 {"PriorityWeightPartition", "weightPartition"},
                                                                 {"PriorityWeightQOS", "weightQos"},
                                                                 {"PriorityWeightAssoc", "weightAssoc"}});

constexpr auto unscaling_flags = std::to_array<RenamedKey>({{"NO_NORMAL_PART", "weightPartition"},
                                                            {"NO_NORMAL_QOS", "weightQos"},
                                                            {"NO_NORMAL_ASSOC", "weightAssoc"},
                                                            {"NO_NORMAL_TRES", "weightTres"}});

constexpr auto backfill_count_keys = std::to_array<RenamedKey>({{"bf_max_job_test", "maxJobTest"},
                                                                {"max_job_bf", "maxJobTest"},
                                                                {"bf_max_job_user", "maxJobUser"},
                                                                {"bf_max_job_part", "maxJobPart"},
                                                                {"bf_max_job_start", "maxJobStart"}});

std::vector<SlurmValue> parts_of(const SlurmValue* list) {
  return list != nullptr ? list->parts() : std::vector<SlurmValue>{};
}

bool is_set_to(const ConfKeys& keys, std::string_view key, std::string_view word) {
  const SlurmValue* value = keys.find({key});
  return value != nullptr && value->is(word);
}

// Reports a key that is set to anything but one of the `harmless` words.
void report_unless(const ConfKeys& keys, std::string_view key, std::initializer_list<std::string_view> harmless,
                   NotModelled& not_modelled) {
  const SlurmValue* value = keys.find({key});
  if (value == nullptr || value->text.empty() || is_any_word(value->text, harmless)) return;
  not_modelled.add(*value);
}

// These keys can stand both in the settings of the whole site and in those of a partition.
void report_shared_keys(const ConfKeys& keys, NotModelled& not_modelled) {
  report_unless(keys, "OverTimeLimit", {"0"}, not_modelled);
  report_unless(keys, "SuspendTime", {"INFINITE", "UNLIMITED", "NONE", "-1"}, not_modelled);
  if (const SlurmValue* modes = keys.find({"PreemptMode"})) not_modelled.add_flags(*modes, {"GANG"});
  for (const SlurmValue& parameter : parts_of(keys.find({"SelectTypeParameters"}))) {
    const std::string name = to_upper(parameter.key);
    if (name == "CR_LLN" || name.starts_with("CR_SOCKET")) not_modelled.add(parameter);
  }
}

void report_site_keys(const ConfKeys& site, NotModelled& not_modelled) {
  report_unless(site, "PreemptType", {"preempt/none"}, not_modelled);
  report_unless(site, "TopologyPlugin", {"topology/none", "topology/flat", "topology/default"}, not_modelled);
  report_unless(site, "Licenses", {}, not_modelled);
  report_unless(site, "PriorityUsageResetPeriod", {"NONE"}, not_modelled);
  report_unless(site, "PrioritySiteFactorPlugin", {"site_factor/none"}, not_modelled);
  report_shared_keys(site, not_modelled);
}

// A weight is for one unit of its resource, which for memory is a MiB unless a letter follows: `Mem=2G` is 2 for a GiB.
// The result has the weight of memory for `memory_unit_mib`.
Json resource_weights(const SlurmValue& list, double memory_unit_mib, bool may_be_negative, NotModelled& not_modelled) {
  constexpr double bytes_per_mib = 0x1p20;
  Json weights = Json::of_object({});
  for (const SlurmValue& part : list.parts()) {
    std::string number = to_upper(part.text);
    const bool is_negative = may_be_negative && number.starts_with('-');
    if (is_negative) number.erase(0, 1);
    std::optional<double> unit;
    if (!number.empty() && number.back() > '9') {
      unit = parse_slurm_amount(fmt("1{}", number.back()), 1024);
      if (unit) number.pop_back();
    }
    const std::optional<double> written = parse_slurm_amount(number, 1024);
    if (!written || number.back() > '9') list.refuse("it must be a list of weights, such as CPU=1.0,Mem=0.25G");
    const std::optional<std::string_view> key = amount_key_of(part.key);
    if (!key) {
      not_modelled.add(part);
      continue;
    }
    const double weight = key == "mem" ? *written * memory_unit_mib / (unit.value_or(bytes_per_mib) / bytes_per_mib)
                                       : *written / unit.value_or(1);
    weights = weights.with(*key, Json::of_real(is_negative ? -weight : weight).at(list.origin));
  }
  return weights;
}

Json with_priority_flags(Json priority, const ConfKeys& site, NotModelled& not_modelled) {
  std::vector<std::string> unscaled;
  for (const SlurmValue& flag : parts_of(site.find({"PriorityFlags"}))) {
    const std::string name = to_upper(flag.key);
    if (name == "NO_FAIR_TREE" || name == "DEPTH_OBLIVIOUS") {
      priority = priority.with("fairShare", Json::of_text("classic"));
      if (name == "DEPTH_OBLIVIOUS") not_modelled.add(flag);
    } else if (name == "SMALL_RELATIVE_TO_TIME" || name == "MAX_TRES") {
      priority = priority.with(name == "MAX_TRES" ? "maxTres" : "smallRelativeToTime", Json::of_boolean(true));
    } else if (name == "NO_NORMAL_ALL" || std::ranges::contains(unscaling_flags, name, &RenamedKey::in_conf)) {
      for (const auto& [own_flag, weight] : unscaling_flags) {
        const bool is_meant = name == "NO_NORMAL_ALL" || name == own_flag;
        if (is_meant && !std::ranges::contains(unscaled, weight)) unscaled.emplace_back(weight);
      }
    } else if (name != "FAIR_TREE") {
      not_modelled.add(flag);
    }
  }
  return unscaled.empty() ? priority : priority.with("unscaled", texts_json(unscaled));
}

Json positive_length(const SlurmValue& value) {
  const Millis length = value.time().value_or(Millis{0});
  if (length == Millis{0}) value.refuse("it must be a time of at least one minute");
  return length_json(length);
}

Json priority_of_settings(const ConfKeys& site, NotModelled& not_modelled) {
  std::vector<JsonMember> keys;
  for (const auto& [in_conf, in_policy] : priority_weight_keys) {
    const SlurmValue* weight = site.find({in_conf});
    if (weight != nullptr) keys.push_back({std::string(in_policy), Json::of_integer(weight->integer())});
  }
  if (const SlurmValue* weights = site.find({"PriorityWeightTRES"})) {
    keys.push_back({"weightTres", resource_weights(*weights, 1, true, not_modelled)});
  }
  if (const SlurmValue* age = site.find({"PriorityMaxAge"})) keys.push_back({"maxAge", positive_length(*age)});
  if (const SlurmValue* half_life = site.find({"PriorityDecayHalfLife"})) {
    keys.push_back({"decayHalfLife", length_json(half_life->time().value_or(Millis{0}))});
  }
  if (const SlurmValue* period = site.find({"PriorityCalcPeriod"})) {
    keys.push_back({"calcPeriod", positive_length(*period)});
  }
  if (const SlurmValue* dampening = site.find({"FairShareDampeningFactor"})) {
    keys.push_back({"dampening", Json::of_integer(dampening->integer(1))});
  }
  if (const SlurmValue* small = site.find({"PriorityFavorSmall"}); small != nullptr && small->yes_or_no()) {
    keys.push_back({"favorSmall", Json::of_boolean(true)});
  }
  return with_priority_flags(Json::of_object(std::move(keys)), site, not_modelled);
}

// These only let Slurm's daemon answer requests during a long cycle. A simulated cycle takes no time.
bool is_harmless_backfill_parameter(std::string_view name) {
  return name == "bf_continue" || name == "bf_max_time" || name.starts_with("bf_yield_");
}

Json backfill_of_settings(const ConfKeys& site, NotModelled& not_modelled) {
  constexpr std::int64_t longest = 500'000'000;  // As minutes, this is just under 1,000 years.
  bool backfills = !is_set_to(site, "SchedulerType", "sched/builtin");
  Json backfill = Json::of_object({});
  for (const SlurmValue& parameter : parts_of(site.find({"SchedulerParameters"}))) {
    const std::string name = to_lower(parameter.key);
    const auto count = std::ranges::find(backfill_count_keys, name, &RenamedKey::in_conf);
    if (name == "bf_interval" && parameter.is("-1")) {
      backfills = false;
    } else if (name == "bf_interval" || name == "bf_resolution") {
      backfill = backfill.with(name.substr(3), length_json(parameter.integer(1, longest) * one_second));
    } else if (name == "bf_window") {
      backfill = backfill.with("window", length_json(parameter.integer(1, longest) * 60 * one_second));
    } else if (count != backfill_count_keys.end()) {
      const std::int64_t least = count->in_policy == "maxJobTest" ? 1 : 0;
      backfill = backfill.with(count->in_policy, Json::of_integer(parameter.integer(least, INT32_MAX)));
    } else if (name == "assoc_limit_stop" || name == "pack_serial_at_end" ||
               (name.starts_with("bf_") && !is_harmless_backfill_parameter(name))) {
      not_modelled.add(parameter);
    }
  }
  return backfills ? backfill : Json::of_boolean(false);
}

// Whether a job of the partition has its nodes to itself.
bool is_exclusive_partition(const ConfKeys& partition, const ConfKeys& site, NotModelled& not_modelled) {
  const bool is_linear = is_set_to(site, "SelectType", "select/linear");
  const SlurmValue* sharing = partition.find({"OverSubscribe", "Shared"});
  if (sharing == nullptr) return is_linear;
  const std::string_view mode = std::string_view(sharing->text).substr(0, sharing->text.find(':'));
  if (!is_any_word(mode, {"NO", "EXCLUSIVE", "YES", "FORCE"}))
    sharing->refuse("it must be NO, EXCLUSIVE, YES or FORCE");
  if (is_any_word(mode, {"YES", "FORCE"})) not_modelled.add(*sharing);
  return is_linear || is_any_word(mode, {"EXCLUSIVE"});
}

}  // namespace

Json policy_of_settings(const ConfKeys& site, NotModelled& not_modelled) {
  report_site_keys(site, not_modelled);
  Json policy = Json::of_object({{"type", Json::of_text("slurm")}});
  const Json priority = priority_of_settings(site, not_modelled);
  if (!is_set_to(site, "PriorityType", "priority/basic") && !priority.members().empty()) {
    policy = policy.with("priority", priority);
  }
  const Json backfill = backfill_of_settings(site, not_modelled);
  return backfill.is_object() && backfill.members().empty() ? policy : policy.with("backfill", backfill);
}

std::vector<JsonMember> partition_settings(const ConfKeys& partition, const ConfKeys& site, NotModelled& not_modelled) {
  constexpr double mib_per_gib = 1024;
  report_unless(partition, "LLN", {"NO"}, not_modelled);
  report_unless(partition, "ExclusiveUser", {"NO"}, not_modelled);
  report_unless(partition, "MaxCPUsPerNode", {"INFINITE", "UNLIMITED"}, not_modelled);
  report_shared_keys(partition, not_modelled);
  std::vector<JsonMember> keys;
  if (const SlurmValue* is_default = partition.find({"Default"}); is_default != nullptr && is_default->yes_or_no()) {
    keys.push_back({"default", Json::of_boolean(true)});
  }
  if (is_exclusive_partition(partition, site, not_modelled)) keys.push_back({"exclusive", Json::of_boolean(true)});
  for (const auto& [in_conf, key] :
       {RenamedKey{"PriorityTier", "tier"}, RenamedKey{"PriorityJobFactor", "jobFactor"}}) {
    const SlurmValue* value = partition.find({in_conf, "Priority"});
    if (value != nullptr) keys.push_back({std::string(key), Json::of_integer(value->integer(0, INT32_MAX))});
  }
  for (const auto& [in_conf, key] : {RenamedKey{"MaxTime", "maxTime"}, RenamedKey{"DefaultTime", "defaultTime"}}) {
    const SlurmValue* value = partition.find({in_conf});
    const std::optional<Millis> length = value != nullptr ? value->time() : std::nullopt;
    if (length) keys.push_back({std::string(key), length_json(*length).at(value->origin)});
  }
  if (const SlurmValue* qos = partition.find({"QOS"}); qos != nullptr && !is_any_word(qos->text, {"", "N/A"})) {
    keys.push_back({"qos", qos->as_json()});
  }
  if (const SlurmValue* billing = partition.find({"TRESBillingWeights"});
      billing != nullptr && !billing->text.empty()) {
    keys.push_back({"billing", resource_weights(*billing, mib_per_gib, false, not_modelled)});
  }
  return keys;
}

}  // namespace rackcast

#include <algorithm>
#include <array>

#include "base/text.hpp"
#include "config/build/prefabs.hpp"
#include "config/schema/schema.hpp"
#include "model/export.hpp"
#include "model/periods.hpp"
#include "model/workload.hpp"

namespace rackcast {
namespace {

constexpr Bounds any_duration{0, longest_setting_ms};
constexpr Bounds some_duration{1, longest_setting_ms};

bool is_written_as(const Json& written, std::string_view type) { return equal_ignoring_case(type_of(written), type); }

// An imported object may bring a file along with rows; its type says which count.
Json prefer_inline_rows(const Json& written, bool /*is_opendc3*/) {
  const bool is_inline = is_written_as(written, "inline") || is_written_as(written, "inline-trace");
  const bool has_rows = written.find("tasks") != nullptr || written.find("failures") != nullptr;
  return is_inline && has_rows ? written.without("source").without("pathToFile") : written;
}

void check_sample_fraction(const Fields& workload, const KeyPath& path, Findings& findings) {
  if (workload.number("sampleFraction") <= 1) return;
  findings.refuse_value(workload["sampleFraction"], path.member("sampleFraction"),
                        "at most 1: it is a share of the trace; for more tasks than the trace has, use the key demand");
}

const ObjectSchema& workload_schema() {
  using enum ValueKind;
  static const ObjectSchema schema{
      .keys = {key_of("pathToFile", workload_trace).in_opendc3("source tasks").required(),
               choice_key("type", {{"ComputeWorkload", "trace efficient-trace inline"}}).required(),
               key_of("sampleFraction", number, above_zero).or_else(1),
               key_of("demand", number, {0, 100, true}).or_else(1), key_of("submissionTime", date),
               flag_key("deferAll", false),
               choice_key("scalingPolicy", {{"NoDelay", Scaling::no_delay}, {"Perfect", Scaling::perfect}})
                   .or_else("NoDelay"),
               choice_key("memoryUnit", {{"MiB", MemoryUnit::mib}, {"kB", MemoryUnit::kb}}), key_of("name", label)},
      .prepare = prefer_inline_rows,
      .check = check_sample_fraction};
  return schema;
}

Json prepare_policy(const Json& written, bool /*is_opendc3*/) {
  if (type_of(written).empty() && written.find("policyType") != nullptr) {
    return written.with("type", Json::of_text("prefab"));
  }
  const Json* shifting = written.find("timeshift");
  if (!is_written_as(written, "filter") || shifting == nullptr || !shifting->is_object()) return written;
  Json merged = written.without("timeshift");
  for (const JsonMember& member : shifting->members()) merged = merged.with(member.key, member.value);
  return merged.with("type", Json::of_text("timeshift")).with("memorize", Json::of_boolean(false));
}

// The default policy is `Mem`, but it must not lose GPU work.
// A prefab that an experiment lists places GPU tasks as it does in OpenDC2.
Json default_policy_entry() { return object_of_type("prefab").with("gpuTasksNeedGpu", Json::of_boolean(true)); }

Json finish_policy(const Json& policy, const KeyPath& path, Findings& findings) {
  if (policy.find("policy") != nullptr && policy.find("backfill") != nullptr) {
    findings.warn(policy, path, "has a policy, which takes the place of its backfill");
  }
  return policy;
}

Key order_key() {
  using enum QueueOrder;
  Key key = choice_key(
      "order", {{"submission", submission}, {"shortest", shortest}, {"smallest", smallest}, {"widest", widest}});
  key.kind = ValueKind::own_order;
  return std::move(key).or_else("submission").only_for("batch");
}

Key backfill_key() {
  using enum Backfill;
  Key key =
      choice_key("backfill", {{"none", none}, {"easy", easy}, {"conservative", conservative}, {"greedy", greedy}});
  key.schema = &slurm_backfill_schema();
  key.choice_types = "batch";
  return std::move(key).or_else("easy").only_for("batch slurm");
}

bool check_form_of_backfill(const Fields& policy, const KeyPath& path, Findings& findings) {
  const Key& key = policy.schema().key("backfill");
  const std::string_view type = policy.text("type");
  if (!key.belongs_to(type) || !policy.is_given(key.name)) return true;
  if (policy[key.name].is_text() != key.is_object_under(type)) return true;
  findings.refuse_value(policy[key.name], path.member(key.name),
                        key.is_object_under(type) ? "false or an object, under the type slurm"
                                                  : fmt("one of {}", join(key.choice_names(), ", ")));
  return false;
}

Key power_estimate_key() {
  using enum PowerEstimate;
  return choice_key("powerEstimate", {{"nameplate", nameplate}, {"peak", peak}, {"mean", mean}, {"off", off}})
      .or_else("nameplate")
      .only_for("batch slurm");
}

Key shift_key() {
  using enum ShiftForecast;
  static const ObjectSchema schema{
      {length_key("maxDelay", 0).or_else(0.0), signal_key(),
       choice_key("forecast", {{"yesterday", yesterday}, {"perfect", perfect}}).or_else("yesterday"),
       key_of("forecastTracePath", ValueKind::forecast_trace)}};
  return object_key("shift", schema).only_for("batch slurm");
}

void check_order(const Fields& policy, const KeyPath& path, Findings& findings) {
  if (policy.text("type") != "batch" || policy.text("order") == "submission") return;
  if (policy.has("policy") && has_own_order(policy)) {
    findings.refuse(policy.json(), path,
                    "has functions for both policy and order; let the policy sort the queue itself");
  } else if (!policy.has("policy") && policy.text("backfill") == "conservative") {
    findings.refuse_value(policy["order"], path.member("order"),
                          "submission, since conservative backfilling promises each task a start as it comes");
  }
}

void check_policy_keys(const Fields& policy, const KeyPath& path, Findings& findings) {
  if (check_form_of_backfill(policy, path, findings)) check_order(policy, path, findings);
}

const ObjectSchema& policy_schema() {
  using enum ValueKind;
  static const ObjectSchema filter{{choice_key("type", {{"VCpu", FilterKind::vcpu},
                                                        {"Ram", FilterKind::ram},
                                                        {"InstanceCount", FilterKind::instance_count},
                                                        {"VCpuCapacity", FilterKind::vcpu_capacity},
                                                        {"VGpu", FilterKind::vgpu},
                                                        {"Compute"},
                                                        {"SameHost"},
                                                        {"DifferentHost"}})
                                        .required(),
                                    key_of("allocationRatio", number, above_zero).or_else(1).only_for("Ram VCpu VGpu"),
                                    key_of("limit", integer, from_one).required().only_for("InstanceCount"),
                                    key_of("filterName", ignored)}};
  static const ObjectSchema weigher{{choice_key("type", {{"Ram", WeigherKind::ram},
                                                         {"CoreRam", WeigherKind::core_ram},
                                                         {"InstanceCount", WeigherKind::instance_count},
                                                         {"VCpu", WeigherKind::vcpu},
                                                         {"VCpuCapacity", WeigherKind::vcpu_capacity},
                                                         {"VGpu", WeigherKind::vgpu}})
                                         .required(),
                                     key_of("multiplier", number).or_else(1)}};
  static const ObjectSchema stopper{{key_of("windowSize", integer, from_one).or_else(168), flag_key("forecast", true),
                                     key_of("forecastThreshold", number, zero_to_one).or_else(0.6),
                                     key_of("forecastSize", integer, from_one).or_else(24)}};
  static const ObjectSchema merged_away;
  constexpr std::string_view filtering = "filter timeshift";
  constexpr std::string_view shifting = "timeshift";
  static const ObjectSchema schema = with_slurm_keys(
      {.keys =
           {choice_key("type", {{"prefab"}, {"filter"}, {"timeshift"}, {"batch"}, {"recorded"}, {"slurm"}}).required(),
            choice_key("policyName", prefab_policy_choices())
                .or_else("Mem")
                .in_opendc3("prefabName")
                .formerly("policyType")
                .only_for("prefab"),
            key_of("gpuTasksNeedGpu", boolean).only_for("prefab filter timeshift"),
            object_key("filters", filter)
                .list()
                .or_else(Json::of_list({object_of_type("Compute")}))
                .only_for(filtering),
            object_key("weighers", weigher).list().or_else(Json::of_list({})).formerly("weighters").only_for(filtering),
            key_of("subsetSize", integer, from_one).or_else(1).only_for(filtering),
            key_of("windowSize", integer, from_one).or_else(168).only_for(shifting),
            flag_key("forecast", true).only_for(shifting),
            key_of("forecastSize", integer, from_one).or_else(24).only_for(shifting),
            key_of("shortForecastThreshold", number, zero_to_one).or_else(0.2).only_for(shifting),
            key_of("longForecastThreshold", number, zero_to_one).or_else(0.35).only_for(shifting),
            flag_key("memorize", true).only_for(shifting),
            object_key("taskStopper", stopper).only_for(shifting),
            signal_key().only_for(shifting),
            backfill_key(),
            order_key(),
            power_estimate_key(),
            shift_key(),
            key_of("policy", own_policy).only_for("batch"),
            key_of("params", params).only_for("batch"),
            flag_key("exclusive", false).only_for("batch recorded"),
            object_key("timeshift", merged_away).spelling().only_for("filter"),
            key_of("name", label),
            key_of("taskOrder", unsupported)},
       .prepare = prepare_policy,
       .finish = finish_policy,
       .check = check_policy_keys});
  return schema;
}

void check_sampler(const Fields& sampler, const KeyPath& path, Findings& findings) {
  const std::string_view type = sampler.text("type");
  const auto require_positive = [&](std::string_view name) {
    if (sampler.number(name) <= 0) findings.refuse_value(sampler[name], path.member(name), "above 0");
  };
  if (type == "exponential") require_positive("mean");
  if (type == "gamma" || type == "pareto") require_positive("scale");
  if (type == "uniform" && sampler.number("lower") >= sampler.number("upper")) {
    findings.refuse_value(sampler["lower"], path.member("lower"),
                          fmt("below upper, which is {:.15g}", sampler.number("upper")));
  }
}

Key sampler_key(std::string_view name) {
  const auto parameter = [](std::string_view parameter_name, std::string_view types, bool is_positive) {
    constexpr double most = 1e100;
    const Bounds bounds{is_positive ? 0 : -most, most, is_positive};
    return key_of(parameter_name, ValueKind::number, bounds).required().only_for(types);
  };
  static const ObjectSchema schema{
      .keys = {choice_key("type", {{"constant", Law::constant},
                                   {"uniform", Law::uniform},
                                   {"exponential", Law::exponential},
                                   {"normal", Law::normal},
                                   {"log-normal", Law::log_normal},
                                   {"pareto", Law::pareto},
                                   {"weibull", Law::weibull},
                                   {"gamma", Law::gamma}})
                   .required(),
               parameter("value", "constant", true), parameter("lower", "uniform", false),
               parameter("upper", "uniform", false), parameter("mean", "exponential normal", false),
               parameter("std", "normal", true), parameter("scale", "log-normal pareto gamma", false),
               parameter("shape", "log-normal pareto gamma", true), parameter("alpha", "weibull", true),
               parameter("beta", "weibull", true)},
      .check = check_sampler};
  return object_key(name, schema).required().only_for("custom");
}

const ObjectSchema& failure_model_schema() {
  using enum ValueKind;
  constexpr std::string_view traced = "trace-based";
  static const ObjectSchema schema{
      .keys =
          {choice_key("type", {{"no", "none"}, {"trace-based", "trace inline-trace"}, {"custom"}, {"prefab"}})
               .required(),
           key_of("pathToFile", failure_trace).in_opendc3("source failures").required().only_for(traced),
           key_of("startPoint", number, {.least = 0, .most = 1, .excludes_most = true}).or_else(0.0).only_for(traced),
           flag_key("repeat", true).only_for(traced), sampler_key("iatSampler").in_opendc3("interArrival"),
           sampler_key("durationSampler").in_opendc3("duration"), sampler_key("nohSampler").in_opendc3("hostFraction"),
           choice_key("prefabName", prefab_failure_choices()).required().only_for("prefab"), key_of("name", ignored)},
      .prepare = prefer_inline_rows};
  return schema;
}

const ObjectSchema& checkpoint_model_schema() {
  using enum ValueKind;
  static const ObjectSchema schema{
      {key_of("checkpointInterval", duration, some_duration)
           .or_else(3'600'000)
           .in_opendc3("interval")
           .formerly("checkpointWait"),
       key_of("checkpointDuration", duration, some_duration)
           .or_else(300'000)
           .in_opendc3("duration")
           .formerly("checkpointTime"),
       key_of("checkpointIntervalScaling", number, above_zero).or_else(1).in_opendc3("intervalScaling")}};
  return schema;
}

// The keys of `computeExportConfig`, in the order of `Table`.
constexpr auto column_list_names =
    std::to_array<std::string_view>({"hostExportColumns", "taskExportColumns", "powerSourceExportColumns",
                                     "batteryExportColumns", "serviceExportColumns", "jobExportColumns"});

Key column_list_key(std::string_view name, Table table) {
  return {.name = name, .kind = ValueKind::column, .is_list = true, .table = static_cast<std::uint8_t>(table)};
}

// A list without a name selects all columns, as does no list.
Json finish_column_lists(const Json& lists, const KeyPath& /*path*/, Findings& /*findings*/) {
  Json kept = lists;
  for (const JsonMember& list : lists.members()) {
    if (list.value.is_list() && list.value.items().empty()) kept = kept.without(list.key);
  }
  return kept;
}

Key column_lists_key() {
  static const ObjectSchema schema = [] {
    ObjectSchema lists{.finish = finish_column_lists};
    for (const Table table : all_tables) {
      lists.keys.push_back(column_list_key(column_list_names[index_of(table)], table));
    }
    return lists;
  }();
  return object_key("computeExportConfig", schema).or_else(Json::of_object({}));
}

const ObjectSchema& opendc3_columns_schema() {
  static std::array<ObjectSchema, all_tables.size()> selections;
  static const ObjectSchema schema = [] {
    ObjectSchema tables{
        {key_of("cluster", ValueKind::unwritten_table), key_of("datacenter", ValueKind::unwritten_table)}};
    for (const Table table : all_tables) {
      if (table == Table::job) continue;
      ObjectSchema& selection = selections[index_of(table)];
      selection.keys = {choice_key("type", {{"all"}, {"only"}}), column_list_key("columns", table).only_for("only")};
      tables.keys.push_back(object_key(table_name(table), selection));
    }
    return tables;
  }();
  return schema;
}

// OpenDC3's `only` has its columns in the standard order, and none but those of every file if it names none.
Json listed_in_standard_order(const Json& selection, Table table) {
  std::vector<ColumnIndex> chosen;
  if (const Json* names = selection.find("columns")) {
    for (const Json& name : names->items()) {
      if (name.is_text()) chosen.push_back(*find_column(table, name.text()));
    }
  }
  std::ranges::sort(chosen);
  if (chosen.empty()) {
    ExportModel bare;
    bare.tables[index_of(table)].selection.emplace();
    chosen = bare.columns(table);
  }
  std::vector<Json> names;
  names.reserve(chosen.size());
  for (const ColumnIndex column : chosen)
    names.push_back(Json::of_text(std::string(standard_columns(table)[column].name)));
  return Json::of_list(std::move(names));
}

Json finish_export_model(const Json& model, const KeyPath& /*path*/, Findings& /*findings*/) {
  const Json* columns = model.find("columns");
  if (columns == nullptr) return model;
  if (model.find("computeExportConfig") != nullptr) return model.without("columns");
  Json lists = Json::of_object({});
  for (const Table table : all_tables) {
    const Json* selection = columns->find(table_name(table));
    if (selection == nullptr || (type_of(*selection) != "only" && selection->find("columns") == nullptr)) continue;
    lists = lists.with(column_list_names[index_of(table)], listed_in_standard_order(*selection, table));
  }
  return model.without("columns").with("computeExportConfig", lists);
}

const ObjectSchema& export_model_schema() {
  using enum ValueKind;
  std::vector<Json> tables;
  tables.reserve(all_tables.size());
  for (const Table each : all_tables) tables.push_back(Json::of_text(std::string(table_name(each))));
  static const ObjectSchema schema{
      .keys = {key_of("exportInterval", export_interval, {0.001}).or_else(300),
               key_of("printFrequency", integer, from_one).or_else(24).nullable(),
               key_of("filesToExport", table).list().or_else(Json::of_list(std::move(tables))), column_lists_key(),
               object_key("columns", opendc3_columns_schema()).spelling(), flag_key("runningTotals", false),
               flag_key("taskFootprint", false)},
      .finish = finish_export_model};
  return schema;
}

const ObjectSchema& inline_task_schema() {
  using enum ValueKind;
  constexpr Bounds ids{INT32_MIN, INT32_MAX};
  static const ObjectSchema fragment{
      {key_of("duration", duration, any_duration).required(), key_of("cpuUsage", frequency, from_zero).required(),
       key_of("gpuUsage", frequency, from_zero).or_else(0.0), key_of("gpuMemory", size)}};
  static const ObjectSchema schema{
      .keys = {key_of("id", integer, ids).required(), key_of("name", text).or_else(""),
               instant_key("submissionTime").required(), key_of("duration", duration, any_duration).required(),
               key_of("cpuCoreCount", integer, {1, INT32_MAX}).required(),
               key_of("cpuCapacity", frequency, {0, largest_setting, true}).required(),
               key_of("memory", size, from_zero).required(), object_key("fragments", fragment).list().required(),
               key_of("gpuCoreCount", integer, {0, INT32_MAX}).or_else(0.0),
               key_of("gpuCapacity", frequency, from_zero), key_of("gpuMemory", size), flag_key("deferrable", false),
               instant_key("deadline"), key_of("parents", integer, ids).list(),
               key_of("children", integer, ids).list()},
      .check = [](const Fields& task, const KeyPath& path, Findings& findings) {
        if (!task["fragments"].items().empty()) return;
        findings.refuse_value(task["fragments"], path.member("fragments"), "a list of at least one fragment");
      }};
  return schema;
}

}  // namespace

bool has_own_order(const Fields& policy) { return !policy.schema().key("order").find_choice(policy.text("order")); }

const ObjectSchema& inline_row_schema(ValueKind trace) {
  using enum ValueKind;
  static const ObjectSchema intensity{
      {instant_key("timestamp").required(), key_of("carbonIntensity", number, from_zero).required()}};
  static const ObjectSchema outage{{key_of("interval", duration, any_duration).required(),
                                    key_of("duration", duration, any_duration).required(),
                                    key_of("intensity", number, zero_to_one).required()}};
  if (trace == carbon_trace) return intensity;
  return trace == failure_trace ? outage : inline_task_schema();
}

const ObjectSchema& scenario_schema() {
  static const ObjectSchema schema{
      {object_key("topology", topology_schema()).required(), object_key("workload", workload_schema()),
       object_key("allocationPolicy", policy_schema()).or_else(default_policy_entry()),
       object_key("exportModel", export_model_schema()).or_else(Json::of_object({})),
       object_key("failureModel", failure_model_schema()), object_key("checkpointModel", checkpoint_model_schema())}};
  return schema;
}

const ObjectSchema& experiment_schema() {
  using enum ValueKind;
  constexpr double largest_seed = 9.2e18;
  static const ObjectSchema schema{
      {key_of("name", text).or_else(""),
       key_of("outputFolder", text).or_else("output"),
       key_of("runs", integer, {1, 1e6}).or_else(1),
       key_of("initialSeed", integer, {-largest_seed, largest_seed}).or_else(0.0),
       object_key("topologies", topology_schema()).list(),
       object_key("workloads", workload_schema()).list(),
       object_key("allocationPolicies", policy_schema()).list(),
       object_key("exportModels", export_model_schema()).list(),
       object_key("failureModels", failure_model_schema()).list().nullable(),
       object_key("checkpointModels", checkpoint_model_schema()).list().nullable(),
       key_of("carbonTracePaths", carbon_trace).list().nullable(),
       key_of("maxNumFailures", integer, from_one).list(),
       choice_key("period", {{"day", Period::day}, {"week", Period::week}, {"month", Period::month}}),
       key_of("currency", text),
       column_lists_key(),
       key_of("sweep", ignored),
       key_of("horizon", duration, any_duration),
       key_of("delayLimit", duration, any_duration),
       key_of("baseline", ignored),
       key_of("id", ignored)}};
  return schema;
}

}  // namespace rackcast

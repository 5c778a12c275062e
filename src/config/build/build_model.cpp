#include "config/build/build_model.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "config/build/prefabs.hpp"
#include "config/sweep/scenario_space.hpp"
#include "io/text/typed_time.hpp"

namespace rackcast {
namespace {

TimeShift build_time_shift(const Fields& policy) {
  TimeShift shift{.signal = policy.choice<Signal>("signal"),
                  .forecast = policy.flag("forecast"),
                  .forecast_rows = policy.integer("forecastSize"),
                  .short_threshold = policy.number("shortForecastThreshold"),
                  .long_threshold = policy.number("longForecastThreshold"),
                  .window_rows = policy.integer("windowSize")};
  if (policy.has("taskStopper")) {
    const Fields stopper = policy.object("taskStopper");
    shift.stopper = {.forecast = stopper.flag("forecast"),
                     .forecast_rows = stopper.integer("forecastSize"),
                     .forecast_threshold = stopper.number("forecastThreshold"),
                     .window_rows = stopper.integer("windowSize")};
  }
  return shift;
}

FilterPolicy build_filter_policy(const Fields& fields) {
  FilterPolicy policy{.subset_size = fields.integer("subsetSize")};
  for (const Fields& written : fields.objects("filters")) {
    // A filter that passes every host has no kind in the model.
    if (!written.chosen("type").value) continue;
    Filter& filter = policy.filters.emplace_back(written.choice<FilterKind>("type"));
    if (filter.kind == FilterKind::instance_count) {
      filter.limit = written.integer("limit");
    } else if (filter.kind != FilterKind::vcpu_capacity) {
      filter.allocation_ratio = written.number("allocationRatio");
    }
  }
  for (const Fields& weigher : fields.objects("weighers")) {
    policy.weighers.push_back({weigher.choice<WeigherKind>("type"), weigher.number("multiplier")});
  }
  if (fields.text("type") == "timeshift") {
    policy.time_shift = build_time_shift(fields);
    if (fields.flag("memorize")) make_memorizing(policy);
  }
  return policy;
}

PowerRules build_power_rules(const Fields& policy, const TraceCatalog& traces) {
  PowerRules rules{.estimate = policy.choice<PowerEstimate>("powerEstimate")};
  if (!policy.has("shift")) return rules;
  const Fields written = policy.object("shift");
  StartShift& shift = rules.shift.emplace(written.millis("maxDelay"), written.choice<Signal>("signal"),
                                          written.choice<ShiftForecast>("forecast"));
  if (written.has("forecastTracePath")) {
    const std::filesystem::path& file = traces[written["forecastTracePath"]].found.path;
    shift.forecast_trace =
        traces.store().series({file, shift.signal == Signal::price ? TraceTable::price : TraceTable::carbon});
  }
  return rules;
}

Sampler build_sampler(const Fields& fields) {
  const auto law = fields.choice<Law>("type");
  const auto with = [&](std::string_view first, std::string_view second = "") {
    return Sampler{law, fields.number(first), second.empty() ? 0 : fields.number(second)};
  };
  switch (law) {
    case Law::constant:
      return with("value");
    case Law::uniform:
      return with("lower", "upper");
    case Law::exponential:
      return with("mean");
    case Law::normal:
      return with("mean", "std");
    case Law::log_normal:
    case Law::pareto:
      return with("scale", "shape");
    case Law::weibull:
      return with("alpha", "beta");
    case Law::gamma:
      return with("shape", "scale");
  }
  std::unreachable();
}

}  // namespace

WorkloadRequest build_workload_request(const Json& settings, const TraceCatalog& traces) {
  const Fields fields = part_fields(settings, ScenarioPart::workload);
  const CatalogTrace& trace = traces[fields["pathToFile"]];
  WorkloadRequest request{.folder = trace.found.path,
                          .inline_tasks = trace.tasks,
                          .sample_fraction = fields.number("sampleFraction"),
                          .demand = fields.number("demand"),
                          .defer_all = fields.flag("deferAll")};
  if (fields.has("memoryUnit") && !trace.tasks) request.memory_unit = fields.choice<MemoryUnit>("memoryUnit");
  if (fields.has("submissionTime")) request.first_submission = parse_unambiguous_time(fields.text("submissionTime"));
  return request;
}

Scaling build_scaling(const Json& settings) {
  return part_fields(settings, ScenarioPart::workload).choice<Scaling>("scalingPolicy");
}

AllocationPolicy build_policy(const Json& settings, const TraceCatalog& traces) {
  const Fields fields = part_fields(settings, ScenarioPart::policy);
  const std::string_view type = fields.text("type");
  if (type == "slurm") {
    SlurmPolicy slurm = build_slurm_policy(fields);
    slurm.power = build_power_rules(fields, traces);
    return slurm;
  }
  if (type == "recorded") return BatchPolicy{Backfill::greedy, fields.flag("exclusive"), QueueOrder::recorded};
  if (type == "batch") {
    return BatchPolicy{fields.has("policy") ? Backfill::none : fields.choice<Backfill>("backfill"),
                       fields.flag("exclusive"),
                       has_own_order(fields) ? QueueOrder::submission : fields.choice<QueueOrder>("order"),
                       build_power_rules(fields, traces)};
  }
  FilterPolicy policy = type == "prefab" ? prefab_policy(fields.text("policyName")) : build_filter_policy(fields);
  policy.gpu_tasks_need_gpu = fields.has("gpuTasksNeedGpu") && fields.flag("gpuTasksNeedGpu");
  return policy;
}

ExportModel build_export_model(const Json& settings) {
  const Fields fields = part_fields(settings, ScenarioPart::export_model);
  // People write a huge interval to ask for the last sample only. All intervals that outlast every run
  // have the same effect.
  const double interval_ms = std::min(fields.number("exportInterval") * 1000, in_ms(never / 2));
  ExportModel model{.interval = Millis{std::llround(interval_ms)},
                    .running_totals = fields.flag("runningTotals"),
                    .task_footprint = fields.flag("taskFootprint")};
  for (const Table table : all_tables) {
    model.tables[index_of(table)].is_wanted =
        std::ranges::contains(fields["filesToExport"].items(), table_name(table), &Json::text);
  }
  const Fields lists = fields.object("computeExportConfig");
  for (const Key& list : lists.schema().keys) {
    if (lists[list.name].items().empty()) continue;
    std::vector<ColumnIndex>& selection = model.tables[list.table].selection.emplace();
    for (const Json& name : lists[list.name].items()) {
      const ColumnIndex column = find_column(static_cast<Table>(list.table), name.text()).value();
      if (!std::ranges::contains(selection, column)) selection.push_back(column);
    }
  }
  return model;
}

FailureModel build_failure_model(const Json& settings, const TraceCatalog& traces) {
  const Fields fields = part_fields(settings, ScenarioPart::failure_model);
  const std::string_view type = fields.text("type");
  if (type == "prefab") return prefab_failures(fields.text("prefabName"));
  if (type == "trace-based") {
    return TracedFailures{traces[fields["pathToFile"]].outages, fields.number("startPoint"), fields.flag("repeat")};
  }
  if (type != "custom") return {};
  return SampledFailures{build_sampler(fields.object("iatSampler")), build_sampler(fields.object("durationSampler")),
                         build_sampler(fields.object("nohSampler"))};
}

std::optional<CheckpointModel> build_checkpoint_model(const Json& settings) {
  if (settings.is_null()) return std::nullopt;
  const Fields fields = part_fields(settings, ScenarioPart::checkpoint_model);
  return CheckpointModel{fields.millis("checkpointInterval"), fields.millis("checkpointDuration"),
                         fields.number("checkpointIntervalScaling")};
}

}  // namespace rackcast

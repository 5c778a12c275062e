#include "results/run_warnings.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "grid/coverage.hpp"

namespace rackcast {
namespace {

bool loses_gpu_demand(const Schedule& schedule, const Topology& topology, TaskId id) {
  if (!schedule.task(id).profile.uses_gpu()) return false;
  const auto lacks_gpu = [&](HostId host) { return topology.group_of(host).hardware.gpu.devices == 0; };
  for (AttemptId next = schedule.record(id).first_attempt; next != no_attempt; next = schedule.attempt(next).next) {
    if (std::ranges::any_of(schedule.hosts_of(schedule.attempt(next)), lacks_gpu)) return true;
  }
  return false;
}

void check_tasks_without_power(std::vector<RunWarning>& warnings, const Schedule& schedule) {
  const auto first = std::ranges::find_if(schedule.records, &TaskRecord::lacks_power);
  if (first == schedule.records.end()) return;
  const auto count = static_cast<std::size_t>(std::ranges::count_if(schedule.records, &TaskRecord::lacks_power));
  const Task& task = schedule.task(id_at<TaskId>(static_cast<std::size_t>(first - schedule.records.begin())));
  warnings.push_back(
      {"powerless", fmt("{} terminated, since the powerBudget would never again leave enough power even "
                        "on empty hosts; the first is task {}, with node_count {}",
                        count_of(count, "task") + (count == 1 ? " was" : " were"), task.id, task.node_count)});
}

// A task that is cut off does less work, which makes its run look cheaper and quicker than the others.
void check_time_limits(std::vector<RunWarning>& warnings, const Schedule& schedule, const Topology& topology) {
  std::size_t capped = 0;
  std::size_t others = 0;
  const Attempt* first = nullptr;  // Of the others.
  for (const Attempt& attempt : schedule.attempts) {
    if (attempt.outcome != Outcome::timed_out) continue;
    const auto is_capped = [&](HostId host) {
      const DevicePool& gpus = topology.group_of(host).hardware.gpu;
      return gpus.has_power_cap && gpus_of(schedule.task(attempt.task), gpus, schedule.gpu_unit) > 0;
    };
    if (std::ranges::any_of(schedule.hosts_of(attempt), is_capped)) {
      ++capped;
    } else if (others++ == 0) {
      first = &attempt;
    }
  }
  if (capped > 0) {
    warnings.push_back({"capped", fmt("{} reached the time limit under a gpuPowerCap; the unfinished work looks like a "
                                      "saving of energy, so raise the time limits before you compare runs",
                                      count_of(capped, "GPU task"))});
  }
  if (first == nullptr) return;
  const Task& task = schedule.task(first->task);
  warnings.push_back({"timed out", fmt("{} reached the time limit, and the unfinished work looks like a saving; the "
                                       "first is task {}, which was terminated after {} s and has {} s of work",
                                       count_of(others, "task"), task.id, in_seconds(first->ended - first->started),
                                       in_seconds(task.profile.length()))});
}

// For example: ; it has partition "gpu", user "ann"
std::string labels_in_brief(const Task& task, const TaskSet& set) {
  std::vector<std::string> labels;
  for (const LabelColumn& label : label_columns) {
    if (const auto text = label.text_of(task, set)) labels.push_back(fmt("{} {}", label.name, in_quotes(*text)));
  }
  return labels.empty() ? "" : "; it has " + join(labels, ", ");
}

// A task that waited for a parent is not counted, since that says nothing of the topology.
void check_recorded_starts(std::vector<RunWarning>& warnings, const Schedule& schedule) {
  std::size_t late = 0;
  Millis longest{0};
  const Task* latest = nullptr;
  for (std::size_t index = 0; index < schedule.records.size(); ++index) {
    const Task& task = schedule.task(id_at<TaskId>(index));
    const Millis start = schedule.first_start_of(id_at<TaskId>(index));
    if (!task.recorded_wait || start == never) continue;
    const Millis lateness = start - std::max(task.submission + *task.recorded_wait, schedule.records[index].ready);
    late += lateness > Millis{0} ? 1 : 0;
    if (lateness <= longest) continue;
    longest = lateness;
    latest = &task;
  }
  if (latest == nullptr) return;
  warnings.push_back({"late", fmt("{} started later than recorded, task {} by the most, {} s; the topology may have "
                                  "less room than the site had",
                                  count_of(late, "task"), latest->id, in_seconds(longest))});
}

// What a trace is for, and what follows if it does not cover a run.
struct TraceUse {
  std::string_view name;
  std::string_view consequence;
  std::string_view way_to_align = "move the run with the workload's submissionTime";
  Millis delay{0};  // How much later than written its rows apply.
};

void check_trace_covers_run(std::vector<RunWarning>& warnings, const Series& series, const TraceUse& use,
                            Millis time_zero, Millis end) {
  const TraceCoverage coverage = coverage_of(series, time_zero - use.delay, end);
  if (coverage.is_enough() && coverage.missing() <= one_day) return;
  const bool is_whole_run = coverage.missing() == coverage.run;
  const std::string run = fmt("the run ({} to {})", iso_date(time_zero), iso_date(time_zero + end));
  std::string part = fmt("{}% of {} lies", 100 * coverage.missing() / coverage.run, run);
  if (is_whole_run) part = run + " lies wholly";
  if (coverage.is_enough()) part = fmt("{:.1f} d of {} lie", in_ms(coverage.missing()) / in_ms(one_day), run);
  const std::string_view consequence = coverage.is_enough() ? "another row stands in for them" : use.consequence;
  const std::string_view extent = is_whole_run ? "" : coverage.is_enough() ? "briefly " : "partly ";
  std::string_view where = "outside";
  if (coverage.in_gaps > Millis{0}) where = coverage.outside > Millis{0} ? "outside or in a gap of" : "in a gap of";
  warnings.push_back({fmt("{}{} the {} trace {}", extent, where, use.name, series.file),
                      fmt("{}: {} {} this {} trace ({} to {}), so {}; add the missing rows, or {}", series.file, part,
                          where, use.name, iso_date(series.times.front() + use.delay),
                          iso_date(series.times.back() + use.delay), consequence, use.way_to_align)});
}

void check_traces_of_site(std::vector<RunWarning>& warnings, const Site& site, Millis time_zero, Millis end) {
  for (const SiteTrace& trace : site_traces) {
    const TraceUse use{trace.name, trace.signal == Signal::carbon ? "its operational carbon is unknown"
                                                                  : "its energy cost is unknown"};
    if (const SharedSeries& series = site.*trace.series) check_trace_covers_run(warnings, *series, use, time_zero, end);
  }
  for (const Plant& plant : site.plants) {
    const TraceUse use{"plant's", "its generation, grid energy, carbon and cost are unknown",
                       "move the trace with the plant's startTime", plant.trace_delay};
    if (plant.peak_w > 0) check_trace_covers_run(warnings, *plant.trace, use, time_zero, end);
  }
}

}  // namespace

std::vector<RunWarning> warnings_of_schedule(const Schedule& schedule, const Topology& topology) {
  std::vector<TaskId> unplaceable;
  std::vector<TaskId> without_gpu;
  for (std::size_t index = 0; index < schedule.records.size(); ++index) {
    schedule.prefetch_after(id_at<TaskId>(index));
    const TaskRecord& record = schedule.records[index];
    if (record.is_unplaceable && !record.lacks_power) unplaceable.push_back(id_at<TaskId>(index));
    if (loses_gpu_demand(schedule, topology, id_at<TaskId>(index))) without_gpu.push_back(id_at<TaskId>(index));
  }
  std::vector<RunWarning> warnings;
  if (!unplaceable.empty()) {
    const Task& first = schedule.task(unplaceable[0]);
    warnings.push_back(
        {"unplaceable",
         fmt("{} fit no host{} and {} terminated; the first is task {}, with node_count {}, "
             "cpu_count {}, gpu_count {} and {} MiB of memory{}{}",
             count_of(unplaceable.size(), "task"),
             schedule.has_site_limits ? " of the partition, or exceeded a limit," : "",
             unplaceable.size() == 1 ? "was" : "were", first.id, first.node_count, first.cpu_count, first.gpu_count,
             with_thousands(first.memory_mib), first.profile.uses_gpu() ? ", and work for a GPU" : "",
             schedule.has_site_limits ? labels_in_brief(first, *schedule.trace) : "")});
  }
  if (!without_gpu.empty()) {
    warnings.push_back({"gpu", fmt("the GPU demand of {} is lost on hosts without a GPU; the first is task {}. "
                                   "Set gpuTasksNeedGpu in the policy to keep such tasks off those hosts",
                                   count_of(without_gpu.size(), "task"), schedule.task(without_gpu[0]).id)});
  }
  check_tasks_without_power(warnings, schedule);
  check_time_limits(warnings, schedule, topology);
  if (schedule.starts_as_recorded) check_recorded_starts(warnings, schedule);
  return warnings;
}

void add_warning_of_forecast(std::vector<RunWarning>& warnings, const Scenario& scenario, Millis end) {
  const StartShift* shift = start_shift_of(scenario.policy);
  if (shift == nullptr || !shift->forecast_trace) return;
  check_trace_covers_run(warnings, *shift->forecast_trace, {"forecast", "tasks have nothing to shift their starts by"},
                         scenario.workload.time_zero, end);
}

void add_warnings_of_grid(std::vector<RunWarning>& warnings, std::span<const SiteSupply> sites, Millis time_zero,
                          Millis end) {
  for (const SiteSupply& supply : sites) {
    const Site& site = supply.site();
    check_traces_of_site(warnings, site, time_zero, end);
    if (supply.budget() && supply.budget()->highest_excess() > 0) {
      warnings.push_back({fmt("powerBudget {}", site.name),
                          fmt("the load of {} is up to {:.6g} W above its powerBudget, and {:.4g} kWh in all",
                              in_quotes(site.name), in_watts(supply.budget()->highest_excess()),
                              in_joules(supply.over_budget_until(end)) / joules_per_kwh)});
    }
    if (const std::optional<double> highest_w = supply.overdrawn_power_w()) {
      warnings.push_back({fmt("maxPower {}", site.name),
                          fmt("cluster {} draws up to {:.9g} W, above the maxPower of its power source, {:.9g} W; "
                              "maxPower limits nothing",
                              in_quotes(site.name), *highest_w, *site.max_power_w)});
    }
  }
}

}  // namespace rackcast

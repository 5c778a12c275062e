#include "results/findings.hpp"

#include <algorithm>

#include "base/date_text.hpp"
#include "base/text.hpp"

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

void check_trace_covers_run(std::vector<Finding>& findings, const SharedSeries& series, std::string_view what,
                            Millis time_zero, Millis end) {
  if (!series || series->times.size() < 2) return;
  const std::vector<Millis>& times = series->times;
  // The last row is taken to last as long as the one before it.
  const Millis trace_end = times.back() + (times.back() - times[times.size() - 2]);
  const bool is_after = time_zero >= trace_end;
  const bool is_before = time_zero < times.front() && time_zero + end <= times.front();
  if (!is_before && !is_after) {
    // The last few tasks often outlast a trace, which changes little.
    const Millis outside = end - (std::min(time_zero + end, trace_end) - std::max(time_zero, times.front()));
    if (outside <= std::max(one_day, end / 10)) return;
    findings.push_back({fmt("partly outside {}", series->file),
                        fmt("{}: {}% of the run ({} to {}) lies outside this {} trace ({} to {}), where its "
                            "nearest value holds",
                            series->file, 100 * outside / end, iso_date(time_zero), iso_date(time_zero + end), what,
                            iso_date(times.front()), iso_date(times.back()))});
    return;
  }
  findings.push_back({fmt("outside {}", series->file),
                      fmt("{}: the run ({} to {}) lies wholly outside this {} trace ({} to {}), so its {} value holds "
                          "throughout; the workload's submissionTime moves the run",
                          series->file, iso_date(time_zero), iso_date(time_zero + end), what, iso_date(times.front()),
                          iso_date(times.back()), is_after ? "last" : "first")});
}

}  // namespace

std::vector<Finding> findings_of_schedule(const Schedule& schedule, const Topology& topology) {
  std::vector<TaskId> unplaceable;
  std::vector<TaskId> without_gpu;
  for (std::size_t index = 0; index < schedule.records.size(); ++index) {
    if (schedule.records[index].is_unplaceable) unplaceable.push_back(id_at<TaskId>(index));
    if (loses_gpu_demand(schedule, topology, id_at<TaskId>(index))) without_gpu.push_back(id_at<TaskId>(index));
  }
  std::vector<Finding> findings;
  if (!unplaceable.empty()) {
    const Task& first = schedule.task(unplaceable[0]);
    findings.push_back(
        {"unplaceable", fmt("{} fit no host and {} terminated; the first is task {}, with node_count {}, "
                            "cpu_count {}, gpu_count {} and {} MiB of memory",
                            count_of(unplaceable.size(), "task"), unplaceable.size() == 1 ? "was" : "were", first.id,
                            first.node_count, first.cpu_count, first.gpu_count, with_thousands(first.memory_mib))});
  }
  if (!without_gpu.empty()) {
    findings.push_back({"gpu", fmt("the GPU demand of {} is lost on hosts without a GPU; the first is task {}",
                                   count_of(without_gpu.size(), "task"), schedule.task(without_gpu[0]).id)});
  }
  return findings;
}

void add_findings_of_grid(std::vector<Finding>& findings, std::span<const SiteSupply> sites, Millis time_zero,
                          Millis end) {
  for (const SiteSupply& supply : sites) {
    const Site& site = supply.site();
    check_trace_covers_run(findings, site.carbon, "carbon", time_zero, end);
    check_trace_covers_run(findings, site.price, "price", time_zero, end);
    if (const std::optional<double> highest_w = supply.overdrawn_power_w()) {
      findings.push_back({fmt("maxPower {}", site.name),
                          fmt("cluster {} draws up to {:.9g} W, above the maxPower of its power source, {:.9g} W; "
                              "maxPower limits nothing",
                              in_quotes(site.name), *highest_w, *site.max_power_w)});
    }
  }
}

}  // namespace rackcast

#include "config/build/trace_catalog.hpp"

#include <cmath>

#include "base/text.hpp"

namespace rackcast {
namespace {

// Of rows with the same time, the last counts.
SharedSeries series_of_rows(const Json& rows) {
  std::map<Millis, double> by_time;
  for (const Json& item : rows.items()) {
    const Fields row(item, inline_row_shape(ValueKind::carbon_trace));
    by_time[row.millis("timestamp")] = row.number("carbonIntensity");
  }
  if (by_time.empty()) throw InputError(rows.place(), "intensities is empty; a carbon trace needs at least one row");
  Series series{.file = rows.place().file};
  for (const auto& [time, intensity] : by_time) {
    series.times.push_back(time);
    series.values.push_back(intensity);
  }
  return std::make_shared<const Series>(std::move(series));
}

std::shared_ptr<const std::vector<Outage>> outages_of_rows(const Json& rows) {
  std::vector<Outage> outages;
  for (const Json& item : rows.items()) {
    const Fields row(item, inline_row_shape(ValueKind::failure_trace));
    outages.push_back({row.millis("interval"), row.millis("duration"), row.number("intensity")});
  }
  return std::make_shared<const std::vector<Outage>>(std::move(outages));
}

std::vector<std::int32_t> ids_in(const Json& list) {
  std::vector<std::int32_t> ids;
  for (const Json& id : list.items()) ids.push_back(static_cast<std::int32_t>(id.integer().value()));
  return ids;
}

InlineTask task_of_row(const Fields& row) {
  InlineTask task{.place = row.json().place(),
                  .id = static_cast<std::int32_t>(row.integer("id")),
                  .name = std::string(row.text("name")),
                  .submission = row.millis("submissionTime"),
                  .duration = row.millis("duration"),
                  .cpu_count = static_cast<std::int32_t>(row.integer("cpuCoreCount")),
                  .cpu_capacity_mhz = row.number("cpuCapacity"),
                  .memory_mib = static_cast<std::int64_t>(std::floor(row.number("memory"))),
                  .gpu_count = static_cast<std::int32_t>(row.integer("gpuCoreCount")),
                  .deferrable = row.flag("deferrable"),
                  .parents = ids_in(row["parents"]),
                  .children = ids_in(row["children"])};
  // As in a trace file, -1 is no deadline.
  if (row.has("deadline") && row.integer("deadline") != -1) task.deadline = row.millis("deadline");
  for (const Fields& fragment : row.objects("fragments")) {
    task.fragments.push_back({fragment.millis("duration"), {fragment.number("cpuUsage"), fragment.number("gpuUsage")}});
  }
  return task;
}

std::shared_ptr<const std::vector<InlineTask>> tasks_of_rows(const Json& rows) {
  std::vector<InlineTask> tasks;
  for (const Json& item : rows.items())
    tasks.push_back(task_of_row({item, inline_row_shape(ValueKind::workload_trace)}));
  if (tasks.empty()) throw InputError(rows.place(), "tasks is empty; a workload needs at least one task");
  return std::make_shared<const std::vector<InlineTask>>(std::move(tasks));
}

}  // namespace

Json TraceCatalog::add(CatalogTrace trace, std::string identity) {
  const auto [known, is_new] = numbers_.try_emplace({trace.kind, trace.written, std::move(identity)}, traces_.size());
  if (is_new) traces_.push_back(std::move(trace));
  return Json::of_integer(static_cast<std::int64_t>(known->second));
}

Json TraceCatalog::add_file(ValueKind kind, std::string_view written, FoundPath found) {
  std::string identity = found.path.string();
  return add({.kind = kind,
              .written = std::string(written),
              .found = std::move(found),
              .fingerprint = store_.fingerprint_of_supplied(written)},
             std::move(identity));
}

Json TraceCatalog::add_rows(ValueKind kind, Json rows, std::string text) {
  std::string fingerprint = fmt("{:016x}-{}", std::hash<std::string>{}(text), text.size());
  return add({.kind = kind, .rows = std::move(rows), .fingerprint = std::move(fingerprint)}, std::move(text));
}

const CatalogTrace& TraceCatalog::operator[](const Json& number) const {
  return traces_.at(static_cast<std::size_t>(number.integer().value()));
}

void TraceCatalog::read(CatalogTrace& trace) const {
  const bool is_file = trace.rows.is_null();
  if (trace.kind == ValueKind::price_trace) {
    trace.series = store_.price(trace.found.path);
  } else if (trace.kind == ValueKind::carbon_trace) {
    trace.series = is_file ? store_.carbon(trace.found.path) : series_of_rows(trace.rows);
  } else if (trace.kind == ValueKind::failure_trace) {
    trace.outages = is_file ? store_.failures(trace.found.path) : outages_of_rows(trace.rows);
  } else if (!is_file) {
    trace.tasks = tasks_of_rows(trace.rows);
  }
}

bool TraceCatalog::load(const Json& number, const KeyPath& path, Findings& findings) {
  CatalogTrace& trace = traces_.at(static_cast<std::size_t>(number.integer().value()));
  if (!trace.is_sound) {
    if (!trace.found.complaint.empty()) findings.refuse(number, path, trace.found.complaint);
    trace.is_sound = trace.found.complaint.empty() && findings.attempt([&] { read(trace); });
  }
  return *trace.is_sound;
}

}  // namespace rackcast

#include "config/build/trace_catalog.hpp"

#include "base/text.hpp"
#include "traces/task_columns.hpp"

namespace rackcast {
namespace {

// If several rows have the same time, the last of those rows counts.
SharedSeries series_of_rows(const Json& rows) {
  std::map<Millis, double> by_time;
  for (const Json& item : rows.items()) {
    const Fields row(item, inline_row_schema(ValueKind::carbon_trace));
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
    const Fields row(item, inline_row_schema(ValueKind::failure_trace));
    outages.push_back({row.millis("interval"), row.millis("duration"), row.number("intensity")});
  }
  return std::make_shared<const std::vector<Outage>>(std::move(outages));
}

void add_inline_cell(Column& column, TraceCell cell, const Json& value) {
  if (cell == TraceCell::text) {
    column.kind = CellKind::text;
    column.texts.emplace_back(value.text());
  } else if (cell == TraceCell::id_list) {
    if (column.list_offsets.empty()) column.list_offsets.push_back(0);
    for (const Json& id : value.items()) column.integers.push_back(id.integer().value());
    column.list_offsets.push_back(static_cast<std::uint32_t>(column.size()));
  } else if (cell == TraceCell::flag) {
    column.integers.push_back(value.boolean().value() ? 1 : 0);
  } else {
    column.reals.push_back(value.number().value_or(std::nan("")));
  }
}

// Inline tasks become tables, so that they pass the same checks as the files of a workload.
std::shared_ptr<const InlineWorkload> tasks_of_rows(const Json& rows) {
  if (rows.items().empty()) throw InputError(rows.place(), "tasks is empty; a workload needs at least one task");
  const auto& schema = inline_row_schema(ValueKind::workload_trace);
  std::vector<Column> tasks;
  for (const TaskColumn& known : task_columns) {
    if (known.inline_key.empty()) continue;
    Column& column = tasks.emplace_back(std::string(known.name), CellKind::number);
    for (const Json& item : rows.items()) add_inline_cell(column, known.cell, Fields(item, schema)[known.inline_key]);
  }
  std::vector<Column> fragments;
  for (const char* name : {"id", "duration", "cpu_usage", "gpu_usage"}) fragments.emplace_back(name, CellKind::number);
  std::vector<std::size_t> task_lines;
  std::vector<std::size_t> fragment_lines;
  for (const Json& item : rows.items()) {
    const Fields task(item, schema);
    task_lines.push_back(item.place().line);
    for (const Fields& fragment : task.objects("fragments")) {
      fragments[0].integers.push_back(task.integer("id"));
      fragments[1].integers.push_back(fragment.integer("duration"));
      fragments[2].reals.push_back(fragment.number("cpuUsage"));
      fragments[3].reals.push_back(fragment.number("gpuUsage"));
      fragment_lines.push_back(task_lines.back());
    }
  }
  const std::string file = rows.items().front().place().file;
  return std::make_shared<const InlineWorkload>(MemoryTable(file, std::move(tasks), std::move(task_lines)),
                                                MemoryTable(file, std::move(fragments), std::move(fragment_lines)));
}

std::optional<TraceTable> series_table_of(ValueKind kind) {
  if (kind == ValueKind::carbon_trace) return TraceTable::carbon;
  if (kind == ValueKind::price_trace) return TraceTable::price;
  if (kind == ValueKind::budget_trace) return TraceTable::budget;
  if (kind == ValueKind::plant_trace) return TraceTable::plant;
  return std::nullopt;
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
  if (const std::optional<TraceTable> table = series_table_of(trace.kind)) {
    trace.series = is_file ? store_.series({trace.found.path, *table}) : series_of_rows(trace.rows);
  } else if (trace.kind == ValueKind::failure_trace) {
    trace.outages = is_file ? store_.failures(trace.found.path) : outages_of_rows(trace.rows);
  } else if (!is_file) {
    trace.tasks = tasks_of_rows(trace.rows);
  }
}

void TraceCatalog::read_series_ahead(const std::stop_token& stop) const {
  std::vector<SeriesFile> files;
  for (const CatalogTrace& trace : traces_) {
    const std::optional<TraceTable> table = series_table_of(trace.kind);
    if (table && trace.rows.is_null() && trace.found.complaint.empty()) files.push_back({trace.found.path, *table});
  }
  if (files.size() > 1) store_.read_ahead(files, stop);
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

#include "store/journal.hpp"

#include <algorithm>
#include <fstream>

#include "io/files/safe_file.hpp"
#include "results/tables.hpp"

namespace rackcast {
namespace {

constexpr std::size_t checksum_digits = 16;

std::string checksum_of(std::string_view text) { return fingerprint_of(text).text().substr(0, checksum_digits); }

// For each figure of a journal's lines, the number of its column in the summary. The list is empty unless this is a
// heading in which every name is known.
std::vector<std::size_t> columns_in(std::string heading) {
  Json json;
  Warnings none;
  Problems().attempt([&] { json = parse_json(std::move(heading), "", none); });
  if (json["format"].integer() != journal_format) return {};
  std::vector<std::size_t> columns;
  for (const Json& name : json["figures"].items()) {
    const auto known = std::ranges::find(summary_columns(), name.text(), &SummaryColumn::name);
    if (known == summary_columns().end()) return {};
    columns.push_back(static_cast<std::size_t>(known - summary_columns().begin()));
  }
  return columns;
}

// A row of a `RowTable` is a list of `key_count` cells that name it, followed by its figures.
template <class RowNamedBy>
auto rows_in(const Json& list, std::size_t key_count, const RowNamedBy& row_named_by, const auto& figures) {
  std::vector<decltype(row_named_by(list.items()))> rows;
  for (const Json& item : list.items()) {
    const std::span<const Json> cells = item.items();
    if (cells.size() < key_count) continue;
    auto& row = rows.emplace_back(row_named_by(cells));
    for (std::size_t index = 0; index < std::min(figures.size(), cells.size() - key_count); ++index) {
      row.*figures[index].figure = cells[index + key_count].number();
    }
  }
  return rows;
}

PeriodRow period_named_by(std::span<const Json> keys) { return {.start = Millis{keys[0].integer().value_or(0)}}; }
GroupRow group_named_by(std::span<const Json> keys) {
  return {.kind = std::string(keys[0].text()), .name = std::string(keys[1].text())};
}

void write_row_keys(JsonWriter& writer, const PeriodRow& row) { writer.value(row.start.count()); }
void write_row_keys(JsonWriter& writer, const GroupRow& row) { writer.value(row.kind).value(row.name); }

template <class Row>
void write_rows(JsonWriter& writer, std::string_view table, const std::vector<Row>& rows, const auto& figures) {
  if (rows.empty()) return;
  writer.key(table).begin_list();
  for (const Row& row : rows) {
    write_row_keys(writer.begin_list(), row);
    for (const auto& column : figures) writer.value(row.*column.figure);
    writer.end_list();
  }
  writer.end_list();
}

std::optional<RunRecord> record_in(std::string_view line, std::span<const std::size_t> columns) {
  if (line.size() <= checksum_digits) return std::nullopt;
  const std::string_view text = line.substr(checksum_digits + 1);
  if (!line.starts_with(checksum_of(text))) return std::nullopt;
  Warnings none;
  const std::size_t tab = text.find('\t');
  const Json json = parse_json(std::string(text.substr(0, tab)), "", none);
  const std::span<const Json> figures = json["figures"].items();
  const std::span<const Json> tables = json["tables"].items();
  const std::size_t count = figures.size();
  if (count > columns.size() || count < std::min(columns.size(), original_summary_columns)) return std::nullopt;
  RunRecord record;
  record.scenario = json["scenario"].integer().value_or(-1);
  record.seed = json["seed"].integer().value_or(0);
  record.inputs = Fingerprint::from_text(json["inputs"].text()).value_or(Fingerprint{});
  for (std::size_t index = 0; index < count; ++index) {
    record.summary.figures[columns[index]] = figures[index].number();
  }
  record.summary.tasks_unplaceable = json["unplaceable"].integer().value_or(0);
  record.summary.tasks_slowed_to_limit = json["slowed_to_limit"].integer().value_or(0);
  record.summary.time_zero = Millis{json["time_zero"].integer().value_or(0)};
  record.summary.embodied_g_per_ms = json["embodied_rate"].number().value_or(0);
  record.was_asked_for = json["asked_for"].boolean().value_or(false);
  if (tables.size() == all_tables.size()) {
    std::ranges::transform(tables, record.tables.emplace().begin(),
                           [](const Json& size) { return size.integer().value_or(0); });
  }
  for (const Json& warning : json["findings"].items()) {
    const std::span<const Json> parts = warning.items();
    if (parts.size() == 2) record.warnings.push_back({std::string(parts[0].text()), std::string(parts[1].text())});
  }
  record.periods = rows_in(json["periods"], 1, period_named_by, period_columns);
  record.groups = rows_in(json["groups"], 2, group_named_by, group_figures);
  record.cost_basis = json["cost_basis"].text();
  if (tab != std::string_view::npos) record.charts = text.substr(tab + 1);
  return record;
}

}  // namespace

bool is_whole_parquet(const std::filesystem::path& file) { return file_ends_with(file, "PAR1"); }

TableSizes table_sizes_in(const std::filesystem::path& folder) {
  TableSizes sizes{};
  for (const Table table : all_tables) {
    std::error_code error;
    const std::uintmax_t size = std::filesystem::file_size(table_file_in(folder, table), error);
    sizes[index_of(table)] = error ? 0 : static_cast<std::int64_t>(size);
  }
  return sizes;
}

std::optional<std::filesystem::path> RunRecord::damaged_table_in(const std::filesystem::path& folder) const {
  if (!tables) return std::nullopt;
  const TableSizes sizes = table_sizes_in(folder);
  for (const Table table : all_tables) {
    const std::int64_t size = sizes[index_of(table)];
    if (size != (*tables)[index_of(table)] || (size > 0 && !is_whole_parquet(table_file_in(folder, table)))) {
      return table_file_in(folder, table);
    }
  }
  return std::nullopt;
}

std::string journal_heading(std::span<const SummaryColumn> columns) {
  JsonWriter writer(JsonWriter::Layout::compact);
  writer.begin_object().key("format").value(journal_format).key("figures").begin_list();
  for (const SummaryColumn& column : columns) writer.value(column.name);
  return writer.end_list().end_object().text();
}

std::string journal_line(const RunRecord& record) {
  JsonWriter writer(JsonWriter::Layout::compact);
  writer.begin_object().key("scenario").value(record.scenario).key("seed").value(record.seed);
  writer.key("inputs").value(record.inputs.text());
  if (record.tables) writer.key("tables").list(*record.tables);
  write_rows(writer, "periods", record.periods, period_columns);
  write_rows(writer, "groups", record.groups, group_figures);
  if (!record.cost_basis.empty()) writer.key("cost_basis").value(record.cost_basis);
  writer.key("figures").begin_list();
  // Later figures that the run lacks are left off, so that the line also fits under the heading of an earlier release.
  std::span columns = summary_columns();
  while (columns.size() > original_summary_columns && !record.summary[columns.back()]) {
    columns = columns.first(columns.size() - 1);
  }
  for (const SummaryColumn& column : columns) {
    const SummaryValue figure = record.summary[column];
    if (figure && column.type == SummaryColumn::Type::count) {
      writer.value(static_cast<std::int64_t>(*figure));
    } else {
      writer.value(figure);
    }
  }
  writer.end_list().key("unplaceable").value(record.summary.tasks_unplaceable);
  writer.key("slowed_to_limit").value(record.summary.tasks_slowed_to_limit);
  writer.key("time_zero").value(record.summary.time_zero.count());
  writer.key("embodied_rate").value(record.summary.embodied_g_per_ms);
  if (record.was_asked_for) writer.key("asked_for").value(true);
  writer.key("findings").begin_list();
  for (const RunWarning& warning : record.warnings) {
    writer.begin_list().value(warning.kind).value(warning.message).end_list();
  }
  std::string text = writer.end_list().end_object().text();
  // The charts follow a tab, so that a reader of the journal need not parse them.
  if (!record.charts.empty()) text.append("\t").append(record.charts);
  return checksum_of(text).append(" ").append(text);
}

void read_journal(const std::filesystem::path& file, const std::function<void(RunRecord)>& on_record) {
  std::ifstream source(file, std::ios::binary);
  std::error_code error;
  // Taking an unreadable journal for an empty one would lose its runs.
  if (!source && std::filesystem::exists(file, error)) throw InputError(Place{file.string()}, "cannot be read");
  std::string line;
  std::getline(source, line);
  const std::vector<std::size_t> columns = columns_in(line);
  while (!columns.empty() && std::getline(source, line)) {
    if (std::optional<RunRecord> record = record_in(line, columns)) on_record(std::move(*record));
  }
}

}  // namespace rackcast

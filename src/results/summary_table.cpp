#include "results/summary_table.hpp"

#include <algorithm>
#include <utility>

#include "base/text.hpp"
#include "io/files/safe_file.hpp"
#include "io/json/json.hpp"
#include "io/parquet/parquet_reader.hpp"
#include "io/parquet/parquet_writer.hpp"
#include "io/text/csv_writer.hpp"

namespace rackcast {
namespace {

ColumnType stored_type_of(const Column& column) {
  if (column.kind == CellKind::time) return ColumnType::timestamp;
  if (column.kind == CellKind::flag) return ColumnType::boolean;
  if (!column.texts.empty()) return ColumnType::string;
  return column.reals.empty() ? ColumnType::int64 : ColumnType::float64;
}

std::string text_of_notes(const SummaryNotes& notes) {
  JsonWriter json(JsonWriter::Layout::compact);
  json.begin_object().key("list_sizes").list(notes.list_sizes).key("baseline").list(notes.baseline);
  if (!notes.currency.empty()) json.key("currency").value(notes.currency);
  if (notes.unplaceable_rows) json.key("unplaceable_rows").list(*notes.unplaceable_rows);
  return json.end_object().text();
}

SummaryNotes notes_in(const ParquetReader& source) {
  SummaryNotes notes;
  if (source.note().empty()) return notes;
  Warnings none;
  const Json json = parse_json(source.note(), source.file(), none);
  const auto counts_in = [](const Json& list) {
    std::vector<std::size_t> counts;
    for (const Json& item : list.items()) counts.push_back(static_cast<std::size_t>(item.integer().value_or(0)));
    return counts;
  };
  for (const auto& [key, value] : json.members()) {
    if (key == "list_sizes") notes.list_sizes = counts_in(value);
    if (key == "unplaceable_rows") notes.unplaceable_rows = counts_in(value);
    if (key == "currency") notes.currency = value.text();
    if (key != "baseline") continue;
    for (const Json& pair : value.items()) notes.baseline.emplace_back(pair.text());
  }
  return notes;
}

}  // namespace

const Column* SummaryTable::find(std::string_view name) const {
  const auto found = std::ranges::find(columns, name, &Column::name);
  return found == columns.end() ? nullptr : &*found;
}

const Column& SummaryTable::at(std::string_view name) const {
  const Column* column = find(name);
  if (column == nullptr) throw InputError(fmt("the summary lacks the column {}", name));
  return *column;
}

Column column_of_figures(std::string_view name, SummaryColumn::Type type, std::size_t rows,
                         const std::function<SummaryValue(std::size_t)>& value_in_row) {
  Column column{.name = std::string(name), .kind = CellKind::number};
  for (std::size_t row = 0; row < rows; ++row) {
    const SummaryValue value = value_in_row(row);
    column.is_present.push_back(value ? 1 : 0);
    if (type == SummaryColumn::Type::count) {
      column.integers.push_back(static_cast<std::int64_t>(value.value_or(0)));
    } else {
      column.reals.push_back(value.value_or(0) + 0);  // The sum turns -0.0 into 0.0.
    }
  }
  if (!std::ranges::contains(column.is_present, 0)) column.is_present = {};
  return column;
}

void add_figures(SummaryTable& table, const std::function<const RunSummary&(std::size_t)>& summary_of_row) {
  Column memory_unit = std::move(table.columns.back());
  table.columns.pop_back();
  for (const SummaryColumn& figure : summary_columns()) {
    Column column = column_of_figures(figure.name, figure.type, table.rows(),
                                      [&](std::size_t row) { return summary_of_row(row)[figure]; });
    const bool has_value = column.is_present.empty() || std::ranges::contains(column.is_present, 1);
    if (has_value || figure.presence == SummaryColumn::Presence::always) table.columns.push_back(std::move(column));
  }
  table.columns.insert(std::ranges::find(table.columns, "cores", &Column::name) + 1, std::move(memory_unit));
  std::vector<std::size_t>& unplaceable = table.notes.unplaceable_rows.emplace();
  for (std::size_t row = 0; row < table.rows(); ++row) {
    if (summary_of_row(row).tasks_unplaceable > 0) unplaceable.push_back(row);
  }
}

void write_summary_cell(CsvWriter& csv, const Column& column, std::size_t row) {
  if (column.is_null(row)) {
    csv.cell("");
  } else if (column.kind == CellKind::flag) {
    csv.cell(column.integers[row] != 0 ? "true" : "false");
  } else if (column.kind == CellKind::time) {
    csv.cell(iso_date(Millis{column.integers[row]}));
  } else if (!column.texts.empty()) {
    csv.cell(column.texts[row]);
  } else if (!column.reals.empty()) {
    csv.cell(column.reals[row]);
  } else {
    csv.cell(column.integers[row]);
  }
}

void write_summary_csv(const SummaryTable& table, const std::filesystem::path& file) {
  constexpr std::size_t block_bytes = std::size_t{1} << 18U;
  SafeFile target(file);
  CsvWriter csv;
  for (const Column& column : table.columns) csv.cell(column.name);
  csv.end_row();
  for (std::size_t row = 0; row < table.rows(); ++row) {
    if (csv.text().size() >= block_bytes) target.write(std::exchange(csv, {}).text());
    for (const Column& column : table.columns) write_summary_cell(csv, column, row);
    csv.end_row();
  }
  target.write(csv.text());
  target.commit();
}

void write_summary_parquet(const SummaryTable& table, const std::filesystem::path& file) {
  std::vector<Field> fields;
  std::vector<ColumnView> views;
  std::vector<std::vector<std::string_view>> texts;
  std::vector<std::vector<std::uint8_t>> flags;
  for (const Column& column : table.columns) {
    const ColumnType type = stored_type_of(column);
    fields.push_back({.name = column.name, .type = type, .nullable = true});
    ColumnValues& values = views.emplace_back(std::span(column.integers), column.is_present).values;
    if (type == ColumnType::float64) values = std::span(column.reals);
    if (type == ColumnType::string) {
      values = std::span<const std::string_view>(texts.emplace_back(column.texts.begin(), column.texts.end()));
    } else if (type == ColumnType::boolean) {
      values = std::span<const std::uint8_t>(flags.emplace_back(column.integers.begin(), column.integers.end()));
    }
  }
  ParquetWriter writer(file, std::move(fields));
  writer.append(views, table.rows());
  writer.add_note(text_of_notes(table.notes));
  writer.finish();
}

SummaryTable read_summary_parquet(const std::filesystem::path& file) {
  const ParquetReader source(file);
  for (const char* name : {"scenario", "seed", "checkpoint_model", "memory_unit"}) source.require(name);
  SummaryTable table{.notes = notes_in(source)};
  for (const std::string& name : source.column_names()) {
    const Column& column = table.columns.emplace_back(source.read(name));
    if (!column.list_offsets.empty() || column.size() != source.rows()) {
      throw InputError(Place{file.string()},
                       fmt("the column {} does not have one value for each run", in_quotes(name)));
    }
  }
  return table;
}

}  // namespace rackcast

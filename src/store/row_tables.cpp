#include "store/row_tables.hpp"

#include <ranges>
#include <span>
#include <utility>
#include <vector>

namespace rackcast {
namespace {

// The columns are the run, the `keys` that tell its rows apart, and the figures. `add_keys` appends a row to the keys.
template <class Row, class Figures, class AddKeys>
SummaryTable table_of_rows(const RunRecords& records, std::vector<Row> RunResult::* rows_of_run,
                           std::vector<Column> keys, const AddKeys& add_keys, const Figures& figures) {
  SummaryTable table{{{.name = "scenario", .kind = CellKind::number}, {.name = "seed", .kind = CellKind::number}}};
  std::vector<const Row*> rows;
  for (const RunRecord& record : std::views::values(records)) {
    for (const Row& row : record.*rows_of_run) {
      table.columns[0].integers.push_back(record.scenario);
      table.columns[1].integers.push_back(record.seed);
      add_keys(std::span(keys), row);
      rows.push_back(&row);
    }
  }
  for (Column& key : keys) table.columns.push_back(std::move(key));
  for (const auto& column : figures) {
    table.columns.push_back(column_of_figures(column.name, column.type, rows.size(),
                                              [&](std::size_t row) { return rows[row]->*column.figure; }));
  }
  return table;
}

}  // namespace

SummaryTable period_table_of(const RunRecords& records) {
  const auto add_start = [](std::span<Column> keys, const PeriodRow& row) {
    keys[0].integers.push_back(row.start.count());
  };
  return table_of_rows(records, &RunResult::periods, {{.name = "period_start", .kind = CellKind::time}}, add_start,
                       period_columns);
}

SummaryTable group_table_of(const RunRecords& records) {
  const auto add_names = [](std::span<Column> keys, const GroupRow& row) {
    keys[0].texts.push_back(row.kind);
    keys[1].texts.push_back(row.name);
    keys[1].is_present.push_back(row.name.empty() ? 0 : 1);
  };
  return table_of_rows(records, &RunResult::groups,
                       {{.name = "kind", .kind = CellKind::text}, {.name = "name", .kind = CellKind::text}}, add_names,
                       group_figures);
}

}  // namespace rackcast

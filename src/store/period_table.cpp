#include "store/period_table.hpp"

#include <ranges>
#include <string>

namespace rackcast {

SummaryTable period_table_of(const RunRecords& records) {
  SummaryTable table{{{.name = "scenario", .kind = CellKind::number},
                      {.name = "seed", .kind = CellKind::number},
                      {.name = "period_start", .kind = CellKind::time}}};
  std::vector<const PeriodRow*> rows;
  for (const RunRecord& record : std::views::values(records)) {
    for (const PeriodRow& row : record.periods) {
      table.columns[0].integers.push_back(record.scenario);
      table.columns[1].integers.push_back(record.seed);
      table.columns[2].integers.push_back(row.start.count());
      rows.push_back(&row);
    }
  }
  for (const PeriodColumn& column : period_columns) {
    table.columns.push_back(column_of_figures(column.name, column.type, rows.size(),
                                              [&](std::size_t row) { return rows[row]->*column.figure; }));
  }
  return table;
}

}  // namespace rackcast

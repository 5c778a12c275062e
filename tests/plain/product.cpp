#include "plain/product.hpp"

#include <set>
#include <string>

#include "base/text.hpp"
#include "io/parquet/parquet_reader.hpp"
#include "support/scratch.hpp"
#include "support/single_run.hpp"

namespace rackcast::testing::plain {
namespace {

// Cells borrow the name of their column.
std::string_view lasting(const std::string& name) {
  static std::set<std::string> names;
  return *names.insert(name).first;
}

Rows read_rows(const std::filesystem::path& file) {
  const ParquetReader reader(file);
  Rows rows(reader.rows());
  for (Row& row : rows) row.reserve(reader.column_names().size());
  for (const std::string& name : reader.column_names()) {
    const Column column = reader.read(name);
    const std::string_view kept_name = lasting(name);
    for (std::size_t row = 0; row < rows.size(); ++row) {
      Value& value = rows[row].emplace_back(kept_name).value;
      if (column.is_null(row)) continue;
      value = column.kind == CellKind::text ? Value(column.texts[row]) : exactly(column.number(row));
    }
  }
  return rows;
}

Value overdrawn_w(const Warnings& warnings, const Site& site) {
  const std::string lead = fmt("{} draws up to ", in_quotes(site.name));
  for (const std::string& warning : warnings.all()) {
    const std::size_t at = warning.find(lead);
    if (at != std::string::npos) return exactly(std::stod(warning.substr(at + lead.size())));
  }
  return null_value;
}

}  // namespace

RunSummary run_product(const Scenario& scenario, const std::filesystem::path& folder, std::size_t threads) {
  ThreadPool pool(threads);
  Warnings warnings;
  return simulate(scenario, folder.empty() ? std::nullopt : std::optional(folder), pool, {.warnings = warnings});
}

Outcome product_outcome(const Scenario& scenario) {
  const Scratch scratch;
  ThreadPool pool(1);
  Warnings warnings;
  const RunSummary summary = simulate(scenario, scratch.path(), pool, {.warnings = warnings});
  Outcome outcome;
  for (const Table table : all_tables) {
    outcome.rows(table) = read_rows(scratch.path() / (std::string(table_name(table)) + ".parquet"));
  }
  for (const SummaryColumn& column : summary_columns()) {
    const std::optional<double> value = summary[column];
    outcome.summary.push_back({column.name, value ? Value(exactly(*value)) : null_value});
  }
  outcome.summary.push_back({"tasks_unplaceable", exactly(static_cast<double>(summary.tasks_unplaceable))});
  for (int number = 0; const Site& site : scenario.topology->sites) {
    outcome.summary.push_back({"overdrawn_w_", overdrawn_w(warnings, site), number++});
  }
  return outcome;
}

}  // namespace rackcast::testing::plain

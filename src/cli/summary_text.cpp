#include "cli/summary_text.hpp"

#include <algorithm>
#include <utility>
#include <vector>

#include "base/text.hpp"
#include "cli/comparison_text.hpp"
#include "cli/text_table.hpp"
#include "study/compare.hpp"

namespace rackcast::cli {
namespace {

constexpr std::size_t most_listed_rows = 30;
constexpr std::size_t rows_listed_of_more = 10;

// A single run is mostly charged until its own end, and its net figures then repeat the plain ones.
bool tells_nothing(const Column& column, const SummaryTable& table) {
  if (column.is_null(0) || column.name == "scenario") return true;
  if (column.name == "work_lost_share") return column.number(0) <= negligible_work_lost_share;
  const auto net = std::ranges::find(net_figures, column.name, &NetFigure::name);
  if (net == net_figures.end() && column.name != "accounted_s") return false;
  const Column* plain = table.find(net == net_figures.end() ? "makespan_s" : net->plain);
  return plain != nullptr && plain->number(0) == column.number(0);
}

// Unlike a figure, a setting is printed with every digit.
std::string one_run_text(const SummaryTable& table) {
  std::vector<TextRow> rows;
  for (const Column& column : table.columns) {
    if (tells_nothing(column, table)) continue;
    const SummaryColumn* figure = find_figure(column.name);
    rows.push_back({column.name, figure != nullptr
                                     ? readable(column.number(0)) + currency_after(*figure, table.notes.currency)
                                     : setting_text(column, 0)});
  }
  return text_table(rows);
}

std::string figure_ranges(const Comparison& comparison) {
  std::vector<TextRow> rows{{"", "lowest", "in scenario", "median", "highest", "in scenario"}};
  for (const ComparedFigure& figure : comparison.figures) {
    std::vector<std::pair<double, std::size_t>> known;
    for (std::size_t row = 0; row < figure.values.size(); ++row) {
      if (const auto mean = figure.values[row].mean) known.emplace_back(*mean, comparison.scenarios[row]);
    }
    if (known.empty()) continue;
    auto lowest = known[0];
    auto highest = known[0];
    for (const auto& row : known) {
      if (is_clearly_below(row.first, lowest.first)) lowest = row;
      if (is_clearly_below(highest.first, row.first)) highest = row;
    }
    std::ranges::sort(known);
    const auto amount = [&](double mean) {
      return readable(mean) + currency_after(*figure.column, comparison.currency);
    };
    rows.push_back({std::string(figure.column->name), amount(lowest.first), std::to_string(lowest.second),
                    amount(known[(known.size() - 1) / 2].first), amount(highest.first),
                    std::to_string(highest.second)});
  }
  return text_table(rows, "lrrrrr");
}

std::string summary_text(const SummaryTable& table, Warnings& warnings) {
  if (table.rows() == 1) return one_run_text(table);
  const ComparedStudy study = compared_study_of(table);
  const Comparison comparison = compare_runs(study, {}, warnings);
  const std::size_t rows = comparison.scenarios.size();
  if (rows <= most_listed_rows) return compared_rows_text(comparison, rows) + terms_text(study, comparison);
  return fmt("{}and {}\n\n{}{}{}", compared_rows_text(comparison, rows_listed_of_more),
             count_of(rows - rows_listed_of_more, study.seeds() == 1 ? "more run" : "more row"),
             figure_ranges(comparison), spread_text(comparison), terms_text(study, comparison));
}

}  // namespace

std::string results_text(const StudyResults& results, bool shows_summary, Warnings& warnings) {
  return fmt("{}Results of {} are in {}\n", shows_summary ? fmt("\n{}\n", summary_text(results.summary, warnings)) : "",
             count_of(results.summary.rows(), "run"), results.folder.string());
}

}  // namespace rackcast::cli

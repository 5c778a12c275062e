#include "cli/summary_text.hpp"

#include <algorithm>
#include <ranges>

#include "base/text.hpp"
#include "base/utf8.hpp"
#include "cli/text_table.hpp"

namespace rackcast::cli {
namespace {

constexpr std::size_t most_listed_runs = 30;
constexpr std::size_t runs_listed_of_more = 10;
constexpr std::size_t widest_label = 36;

using ShownColumns = std::vector<const Column*>;

// The labels of one column mostly differ at their ends, so a long label loses its beginning.
std::string shortened_label(const std::string& text) {
  if (text.size() <= widest_label) return text;
  std::size_t first = text.size() - widest_label + 3;
  while (!starts_character(text[first])) ++first;
  return "..." + text.substr(first);
}

// Unlike a figure, a setting is printed with every digit.
std::string label_text(const Column& column, std::size_t row) {
  if (column.is_null(row)) return "-";
  if (column.kind == CellKind::flag) return column.integers[row] != 0 ? "true" : "false";
  return column.text(row);
}

std::string figure_text(const Column& column, std::size_t row) {
  return column.is_null(row) || column.kind != CellKind::number ? label_text(column, row)
                                                                : readable(column.number(row));
}

bool differs_between_runs(const Column& column) {
  const auto differs = [](const auto& values) {
    return std::ranges::adjacent_find(values, std::not_equal_to{}) != values.end();
  };
  return differs(column.is_present) || differs(column.integers) || differs(column.reals) || differs(column.texts);
}

bool is_negligible_loss(const Column& column) {
  return column.name == "work_lost_share" &&
         std::ranges::all_of(column.reals, [](double share) { return share <= negligible_work_lost_share; });
}

std::string one_run_text(const SummaryTable& table) {
  std::vector<TextRow> rows;
  bool is_figure = false;
  for (const Column& column : table.columns) {
    is_figure |= column.name == "hosts";
    if (column.is_null(0) || column.name == "scenario" || is_negligible_loss(column)) continue;
    rows.push_back({column.name, is_figure ? figure_text(column, 0) : label_text(column, 0)});
  }
  return text_table(rows);
}

// The heading of a swept path is as many of its last keys as tell it from the other columns.
std::string heading_of(const Column& column, const SummaryTable& table) {
  const std::string& path = column.name;
  for (std::size_t dot = path.rfind('.'); dot != std::string::npos && dot > 0; dot = path.rfind('.', dot - 1)) {
    const auto ends_alike = [&](const Column& other) { return other.name.ends_with(path.substr(dot + 1)); };
    if (std::ranges::count_if(table.columns, ends_alike) == 1) return path.substr(dot + 1);
  }
  return path;
}

ShownColumns main_figures(const SummaryTable& table) {
  ShownColumns figures;
  for (const std::string_view name : {"tasks_terminated", "work_lost_share", "makespan_s", "wait_p95_s",
                                      "grid_energy_kwh", "peak_power_kw", "carbon_total_kg", "total_cost"}) {
    const Column* column = table.find(name);
    if (column == nullptr || is_negligible_loss(*column) || (!differs_between_runs(*column) && column->is_null(0)))
      continue;
    if (name != "tasks_terminated" || differs_between_runs(*column) || column->number(0) > 0) figures.push_back(column);
  }
  return figures;
}

std::string listed_runs(const SummaryTable& table, const ShownColumns& figures, std::size_t count) {
  std::vector<TextRow> rows(count + 1);
  std::string alignment;
  const auto add = [&](const Column& column, const auto& text_of) {
    rows[0].push_back(heading_of(column, table));
    alignment += column.kind == CellKind::number ? 'r' : 'l';
    for (std::size_t run = 0; run < count; ++run) rows[run + 1].push_back(shortened_label(text_of(column, run)));
  };
  for (const Column& column : std::span(table.columns.data(), &table.at("hosts"))) {
    if (column.name == "scenario" || differs_between_runs(column)) add(column, label_text);
  }
  for (const Column* column : figures) add(*column, figure_text);
  return text_table(rows, alignment);
}

std::string figure_ranges(const SummaryTable& table, const ShownColumns& figures) {
  const Column& scenarios = table.at("scenario");
  std::vector<TextRow> rows{{"", "lowest", "in scenario", "median", "highest", "in scenario"}};
  for (const Column* column : figures) {
    std::vector<std::pair<double, std::size_t>> known;
    for (std::size_t run = 0; run < table.rows(); ++run) {
      if (!column->is_null(run)) known.emplace_back(column->number(run), run);
    }
    std::ranges::sort(known);
    const auto highest = std::ranges::lower_bound(known, std::pair(known.back().first, std::size_t{0}));
    rows.push_back({column->name, readable(known[0].first), scenarios.text(known[0].second),
                    readable(known[(known.size() - 1) / 2].first), readable(highest->first),
                    scenarios.text(highest->second)});
  }
  return text_table(rows, "lrrrrr");
}

std::string summary_text(const SummaryTable& table) {
  if (table.rows() == 1) return one_run_text(table);
  const ShownColumns figures = main_figures(table);
  if (table.rows() <= most_listed_runs) return listed_runs(table, figures, table.rows());
  return fmt("{}and {}\n\n{}", listed_runs(table, figures, runs_listed_of_more),
             count_of(table.rows() - runs_listed_of_more, "more run"), figure_ranges(table, figures));
}

}  // namespace

std::string results_text(const StudyResults& results, bool shows_summary) {
  return fmt("{}Results of {} are in {}\n", shows_summary ? fmt("\n{}\n", summary_text(results.summary)) : "",
             count_of(results.summary.rows(), "run"), results.folder.string());
}

}  // namespace rackcast::cli

#include "traces/trace_columns.hpp"

#include <algorithm>
#include <array>
#include <string_view>
#include <utility>

#include "base/text.hpp"
#include "traces/task_columns.hpp"

namespace rackcast {
namespace {

// Tables often have columns of their own with names like these, and only the policy `slurm` reads any of them.
constexpr auto columns_with_common_names = std::to_array<std::string_view>(
    {"name", "user", "account", "qos", "priority", "nice", "reservation", "features", "array", "array_limit"});

std::string letters_of(std::string_view name) {
  std::string letters = to_lower(name);
  std::erase_if(letters, [](char letter) { return letter == '_' || letter == ' ' || letter == '-'; });
  return letters;
}

// Letter case and the marks between words do not count, and a long name may also be one letter off.
bool is_spelt_like(std::string_view written, std::string_view name) {
  constexpr std::size_t long_name = 7;
  if (written.size() > 2 * name.size()) return false;
  return edit_distance(letters_of(written), letters_of(name)) <= (name.size() >= long_name ? 1U : 0U);
}

std::vector<TraceColumn> task_table_columns() {
  std::vector<TraceColumn> columns;
  for (const TaskColumn& column : task_columns) {
    if (column.cell == TraceCell::labels) {
      for (const LabelColumn& label : label_columns) columns.push_back({{label.name}, TraceCell::text});
      continue;
    }
    TableColumn heading{column.name, column.is_required};
    if (column.name == "submission_time")
      heading.other_names.assign(older_submission_names.begin(), older_submission_names.end());
    columns.push_back({std::move(heading), column.cell});
  }
  std::ranges::stable_partition(columns, [](const TraceColumn& column) { return column.heading.is_required; });
  return columns;
}

}  // namespace

std::vector<TraceColumn> trace_columns(TraceTable table) {
  switch (table) {
    case TraceTable::tasks:
      return task_table_columns();
    case TraceTable::fragments:
      return {{{"id", true}, TraceCell::id},
              {{"duration", true}, TraceCell::number},
              {{"cpu_usage", true}, TraceCell::number},
              {{"gpu_usage"}, TraceCell::number},
              {{"timestamp"}, TraceCell::unused},
              {{"cpu_count"}, TraceCell::unused},
              {{"gpu_count"}, TraceCell::unused}};
    case TraceTable::carbon:
      return {{{"timestamp", true}, TraceCell::time}, {{"carbon_intensity", true}, TraceCell::number}};
    case TraceTable::price:
      return {{{"timestamp", true}, TraceCell::time},
              {{"price_per_kwh"}, TraceCell::price},
              {{"price_per_mwh"}, TraceCell::price}};
    case TraceTable::budget:
      return {{{"timestamp", true}, TraceCell::time}, {{"power_budget", true}, TraceCell::number}};
    case TraceTable::plant:
      return {{{"timestamp", true}, TraceCell::time}, {{"capacity_factor", true}, TraceCell::number}};
    case TraceTable::failures:
      return {{{"failure_interval", true}, TraceCell::number},
              {{"failure_duration", true}, TraceCell::number},
              {{"failure_intensity", true}, TraceCell::number}};
  }
  std::unreachable();
}

void check_column_spelling(const ColumnSource& source, TraceTable table, Warnings& warnings) {
  const std::vector<TraceColumn> known = trace_columns(table);
  const auto known_letters = [](const TraceColumn& column) { return letters_of(column.heading.name); };
  Problems problems;
  for (const auto& [heading, type] : known) {
    if (heading.is_required || type == TraceCell::unused || source.has(heading.name)) continue;
    for (const std::string& written : source.column_names()) {
      if (!is_spelt_like(written, heading.name)) continue;
      // cpu_count is no slip for gpu_count.
      const auto same = std::ranges::find(known, letters_of(written), known_letters);
      if (same != known.end() && same->heading.name != heading.name) continue;
      const Place place{source.file()};
      if (std::ranges::contains(columns_with_common_names, heading.name)) {
        warnings.add(
            place, fmt("the column {} is unknown and is ignored; did you mean {}?", in_quotes(written), heading.name));
      } else {
        problems.add(place, fmt("the column {} is unknown; rename it to {}, or drop it if it means something else",
                                in_quotes(written), heading.name));
      }
    }
  }
  problems.throw_if_any();
}

}  // namespace rackcast

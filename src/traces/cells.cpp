#include "traces/cells.hpp"

#include <algorithm>
#include <cmath>

#include "base/text.hpp"
#include "io/text/text_file.hpp"
#include "io/text/typed_table.hpp"

namespace rackcast {
namespace {

bool is_missing(const Column& column, std::size_t index) {
  return column.is_null(index) || (!column.reals.empty() && std::isnan(column.reals[index]));
}

std::string shown_cell(const Column& column, std::size_t index) {
  if (column.is_null(index)) return "empty (null)";
  switch (column.kind) {
    case CellKind::text:
      return (column.list_offsets.empty() ? "the text " : "") + in_quotes(column.texts[index]);
    case CellKind::flag:
      return column.integers[index] != 0 ? "true" : "false";
    case CellKind::time:
      return fmt("a timestamp of {} ms since 1970", column.text(index));
    case CellKind::duration:
      return fmt("a duration of {} ms", column.text(index));
    default:
      return column.text(index);
  }
}

}  // namespace

double required_amount(const TypedTable& table, std::size_t row, std::size_t column) {
  const std::optional<double> amount = table.number(row, column);
  if (!amount || *amount < 0 || *amount > largest_amount)
    table.refuse(row, column, fmt("it must be {}", amount_rule.demand));
  return *amount;
}

void make_lists(Column& column) {
  Column lists{.name = column.name, .kind = column.kind, .list_offsets = {0}};
  const std::size_t rows = column.list_offsets.empty() ? column.size() : column.list_offsets.size() - 1;
  for (std::size_t row = 0; row < rows; ++row) {
    const std::size_t first = column.list_offsets.empty() ? row : column.list_offsets[row];
    const std::size_t end = column.list_offsets.empty() ? row + 1 : column.list_offsets[row + 1];
    for (std::size_t index = first; index < end; ++index) {
      if (column.is_null(index)) continue;
      if (!column.integers.empty()) lists.integers.push_back(column.integers[index]);
      if (!column.reals.empty() && !std::isnan(column.reals[index])) lists.reals.push_back(column.reals[index]);
      if (!column.texts.empty() && !column.texts[index].empty()) lists.texts.push_back(std::move(column.texts[index]));
    }
    lists.list_offsets.push_back(static_cast<std::uint32_t>(lists.size()));
  }
  column = std::move(lists);
}

void RefusedCells::add(std::span<const Diagnostic> cells) {
  for (const Diagnostic& cell : cells) {
    if (!is_full()) cells_.push_back(cell);
  }
}

void RefusedCells::throw_if_any() const {
  if (cells_.empty()) return;
  const InputError listed(std::vector(cells_.begin(), cells_.end() - (is_full() ? 1 : 0)));
  throw ColumnError(listed.followed_by(is_full() ? " (and more in this column)" : ""), *this);
}

void CellChecker::refuse(const Column& column, std::size_t index, std::string_view demand) const {
  throw refusal(column, index, demand);
}

InputError CellChecker::refusal(const Column& column, std::size_t index, std::string_view demand) const {
  const auto& offsets = column.list_offsets;
  const std::size_t row =
      offsets.empty() ? index
                      : static_cast<std::size_t>(std::ranges::upper_bound(offsets, index) - offsets.begin()) - 1;
  const std::string subject = task_of_ ? fmt("{} of task {}", column.name, task_of_(row)) : column.name;
  return {source_.place_of(first_row_ + row),
          fmt("{} {} {}; it must be {}", subject, offsets.empty() ? "is" : "has", shown_cell(column, index), demand)};
}

void CellChecker::check(const Column& column, const CellRule& rule, bool is_optional) const {
  const bool is_of_kind = column.kind == CellKind::number || column.kind == rule.also_takes;
  const std::size_t size = column.size();
  RefusedCells refused;
  for (std::size_t index = 0; index < size; ++index) {
    if (is_of_kind && !column.is_null(index)) {
      const double value = column.number(index);
      const bool is_in_range = value >= rule.least && value <= rule.most;
      if (is_in_range && (!rule.must_be_whole || column.reals.empty() || value == std::floor(value))) continue;
    }
    if (is_optional && is_missing(column, index)) continue;
    refused.add(refusal(column, index, rule.demand).diagnostics());
    if (refused.is_full() || !is_of_kind) break;
  }
  refused.throw_if_any();
}

void CellChecker::make_integers(Column& column, const CellRule& rule, std::optional<std::int64_t> fallback) const {
  check(column, rule, fallback.has_value());
  if (column.integers.size() == column.size() && column.is_present.empty()) return;
  std::vector<std::int64_t> integers(column.size());
  for (std::size_t index = 0; index < integers.size(); ++index) {
    integers[index] =
        is_missing(column, index) ? *fallback : static_cast<std::int64_t>(std::floor(column.number(index)));
  }
  column = {.name = column.name,
            .kind = CellKind::number,
            .integers = std::move(integers),
            .list_offsets = std::move(column.list_offsets)};
}

void CellChecker::make_reals(Column& column, const CellRule& rule, std::optional<double> fallback) const {
  check(column, rule, fallback.has_value());
  const std::size_t size = column.size();
  if (column.reals.empty()) column.reals.assign(column.integers.begin(), column.integers.end());
  column.reals.resize(size);
  column.integers.clear();
  column.texts.clear();
  // Adding 0 turns -0 into 0.
  for (std::size_t index = 0; index < size; ++index) {
    column.reals[index] = is_missing(column, index) ? *fallback : column.reals[index] + 0.0;
  }
  column.is_present.clear();
}

void CellChecker::make_ids(Column& column) const {
  if (column.kind != CellKind::text) {
    make_integers(column, id_rule);
    return;
  }
  for (std::size_t index = 0; index < column.is_present.size(); ++index) {
    if (column.is_null(index)) refuse(column, index, "a number or a string");
  }
}

Column CellChecker::read_flat(std::string_view name) const {
  source_.require(name);
  Column column = source_.read(name);
  if (!column.list_offsets.empty()) {
    throw InputError({source_.file()}, fmt("the column {} holds lists; it must have one value a row", name));
  }
  return column;
}

std::vector<double> CellChecker::reals(std::string_view name, const CellRule& rule,
                                       std::optional<double> fallback) const {
  Column column = read_flat(name);
  make_reals(column, rule, fallback);
  return std::move(column.reals);
}

std::vector<std::string> CellChecker::texts(std::string_view name) const {
  if (!source_.has(name)) return {};
  Column column = read_flat(name);
  if (column.kind == CellKind::text) {
    // Parquet does not check that a string is UTF-8, and the readers of results do.
    for (std::size_t row = 0; row < column.texts.size(); ++row) {
      if (!is_utf8(column.texts[row])) refuse(column, row, "UTF-8");
    }
    return std::move(column.texts);
  }
  std::vector<std::string> texts(column.size());
  for (std::size_t row = 0; row < texts.size(); ++row) {
    if (!is_missing(column, row)) texts[row] = column.text(row);
  }
  return texts;
}

}  // namespace rackcast

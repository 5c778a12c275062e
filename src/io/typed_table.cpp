#include "io/typed_table.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>

#include "base/text.hpp"
#include "io/csv_records.hpp"
#include "io/table_header.hpp"
#include "io/text_file.hpp"
#include "io/typed_number.hpp"
#include "io/typed_time.hpp"

namespace rackcast {
namespace {

bool is_totals_label(std::string_view cell) {
  constexpr std::array<std::string_view, 4> labels{"total", "totals", "grand total", "subtotal"};
  if (cell.ends_with(':')) cell.remove_suffix(1);
  return std::ranges::any_of(labels, [&](std::string_view label) { return equal_ignoring_case(cell, label); });
}

// "3/4/2025" and "03.04.2025", whose first number may be the day or the month.
bool may_start_with_day_or_month(std::string_view cell) {
  constexpr std::string_view marks = "-/.";
  return cell.size() >= 8 && (marks.contains(cell[1]) || marks.contains(cell[2]));
}

}  // namespace

TypedTable::TypedTable(const std::filesystem::path& file, std::span<const TableColumn> columns, Warnings& warnings,
                       UnknownColumns unknown)
    : TypedTable(read_text(file), file.string(), columns, warnings, unknown) {}

TypedTable::TypedTable(std::string text, std::string file, std::span<const TableColumn> columns, Warnings& warnings,
                       UnknownColumns unknown)
    : text_(std::move(text)), file_(std::move(file)) {
  if (text_.size() > UINT32_MAX) throw InputError(Place{file_}, "is too large for a text table");
  const TableHeader header = find_table_header(text_, file_, columns, unknown, warnings);
  separator_ = header.separator;
  for (std::size_t column = 0; column < columns.size(); ++column) {
    const std::optional<std::size_t> field = header.fields[column];
    columns_.push_back({.heading = field ? header.headings[*field] : std::string(columns[column].name),
                        .is_present = field.has_value(),
                        .is_required = columns[column].is_required,
                        .field = field.value_or(0)});
  }
  CsvRecords records(std::span<char>(text_).subspan(header.end), separator_, header.line + 1);
  while (records.next()) {
    const std::span<const std::string_view> fields = records.fields();
    if (!records.fault().empty()) {
      const std::size_t field = fields.size() - 1;
      const std::string name = field < header.headings.size() ? header.headings[field] : std::to_string(field + 1);
      throw InputError(Place{file_, records.line()}, fmt("in the column {}, {}", name, records.fault()));
    }
    add_row(fields, records.line(), header.headings.size());
  }
  for (std::size_t column = 0; column < columns_.size(); ++column) learn_notation(column);
}

void TypedTable::add_row(std::span<const std::string_view> fields, std::size_t line, std::size_t named_fields) {
  const auto is_filled = [](std::string_view field) { return !field.empty(); };
  const auto first = std::ranges::find_if(fields, is_filled);
  if (first == fields.end()) return;
  const auto refusal = [&](std::string_view message) { return InputError(Place{file_, line}, message); };
  if (is_totals_label(*first)) {
    throw refusal(
        fmt("column {} is {}; a totals row is not data, remove it", first - fields.begin() + 1, in_quotes(*first)));
  }
  for (std::size_t field = named_fields; field < fields.size(); ++field) {
    if (fields[field].empty()) continue;
    throw refusal(
        fmt("the row has too many fields: column {} is {}, and the header names only {}; put quotes around "
            "a value that holds {}",
            field + 1, in_quotes(fields[field]), named_fields, in_quotes({&separator_, 1})));
  }
  for (Column& column : columns_) {
    if (!column.is_present) continue;
    Cell& cell = column.cells.emplace_back();
    if (column.field < fields.size()) {
      const std::string_view field = fields[column.field];
      cell = {static_cast<std::uint32_t>(field.data() - text_.data()), static_cast<std::uint32_t>(field.size())};
    } else if (column.is_required) {
      throw refusal(fmt("the row has too few fields: it starts with {} and ends before the column {}",
                        in_quotes(*first), column.heading));
    }
  }
  lines_.push_back(line);
}

void TypedTable::learn_notation(std::size_t column) {
  Column& learnt = columns_[column];
  for (std::size_t row = 0; row < learnt.cells.size(); ++row) {
    const std::string_view cell = text(row, column);
    if (cell.contains('.') || cell.contains(',')) {
      const bool with_point = parse_typed_number(cell, DecimalMark::point).has_value();
      const bool with_comma = parse_typed_number(cell, DecimalMark::comma).has_value();
      learnt.shows_decimal_point |= with_point && !with_comma;
      learnt.shows_decimal_comma |= with_comma && !with_point;
    }
    if (may_start_with_day_or_month(cell)) {
      const bool day_first = parse_typed_time(cell, DateOrder::day_first).has_value();
      const bool month_first = parse_typed_time(cell, DateOrder::month_first).has_value();
      learnt.shows_day_first |= day_first && !month_first;
      learnt.shows_month_first |= month_first && !day_first;
    }
  }
}

// Whether the table as a whole uses `mark` before decimals.
bool TypedTable::is_decimal_mark(char mark) const {
  const bool shows_point = std::ranges::any_of(columns_, &Column::shows_decimal_point);
  const bool shows_comma = std::ranges::any_of(columns_, &Column::shows_decimal_comma);
  if (mark == ',') return shows_comma && !shows_point;
  // Spreadsheets write semicolons where the point groups thousands.
  return !shows_comma && (shows_point || separator_ != ';');
}

std::string_view TypedTable::text(std::size_t row, std::size_t column) const {
  if (!has(column)) return {};
  const Cell cell = columns_[column].cells[row];
  return {text_.data() + cell.offset, cell.size};
}

bool TypedTable::holds_number(std::size_t row, std::size_t column) const {
  const std::string_view cell = text(row, column);
  return parse_typed_number(cell, DecimalMark::point) || parse_typed_number(cell, DecimalMark::comma);
}

std::optional<double> TypedTable::number_within(std::size_t row, std::size_t column, std::string_view digits) const {
  const std::optional<double> with_point = parse_typed_number(digits, DecimalMark::point);
  const bool has_comma = digits.contains(',');
  if (!has_comma && !digits.contains('.')) return with_point;
  const std::optional<double> with_comma = parse_typed_number(digits, DecimalMark::comma);
  if (!with_point || !with_comma) return with_point ? with_point : with_comma;
  const Column& learnt = columns_[column];
  if (learnt.shows_decimal_point != learnt.shows_decimal_comma) {
    return learnt.shows_decimal_point ? with_point : with_comma;
  }
  if (is_decimal_mark(has_comma ? ',' : '.')) return has_comma ? with_comma : with_point;
  refuse(row, column,
         fmt("it is ambiguous, with the two readings {} and {}; write it without a thousands separator, or with one "
             "more decimal",
             *with_point, *with_comma));
}

std::optional<double> TypedTable::number(std::size_t row, std::size_t column) const {
  const std::string_view cell = text(row, column);
  if (cell.empty()) return std::nullopt;
  const std::optional<double> found = number_within(row, column, cell);
  if (!found) refuse(row, column, "it must be a number");
  return found;
}

std::optional<std::int64_t> TypedTable::integer(std::size_t row, std::size_t column) const {
  const std::string_view cell = text(row, column);
  if (cell.empty()) return std::nullopt;
  std::int64_t whole = 0;
  const auto [stop, error] = std::from_chars(std::to_address(cell.begin()), std::to_address(cell.end()), whole);
  if (error == std::errc{} && stop == std::to_address(cell.end())) return whole;
  const std::optional<double> found = number_within(row, column, cell);
  if (!found || *found != std::floor(*found)) refuse(row, column, "it must be a whole number");
  // Beyond this a double has lost digits.
  if (std::abs(*found) > 0x1p53) refuse(row, column, "it is too large");
  return static_cast<std::int64_t>(*found);
}

std::optional<Millis> TypedTable::time(std::size_t row, std::size_t column, std::optional<Millis> unit) const {
  const std::string_view cell = text(row, column);
  if (cell.empty()) return std::nullopt;
  if (const auto found = parse_typed_time(cell)) return found;
  if (const auto count = unit ? number_within(row, column, cell) : std::nullopt) {
    const double ms = std::round(*count * in_ms(*unit));
    if (ms < in_ms(*start_of_day(1, 1, 1)) || ms >= in_ms(*start_of_day(9999, 12, 31) + one_day)) {
      refuse(row, column, "it must lie in the years 1 to 9999");
    }
    return Millis{static_cast<std::int64_t>(ms)};
  }
  const std::optional<Millis> day_first = parse_typed_time(cell, DateOrder::day_first);
  const std::optional<Millis> month_first = parse_typed_time(cell, DateOrder::month_first);
  if (!day_first && !month_first) refuse(row, column, "it must be a time such as 2025-03-12 17:35:00");
  if (!day_first || !month_first || day_first == month_first) return day_first ? day_first : month_first;
  const Column& learnt = columns_[column];
  if (learnt.shows_day_first != learnt.shows_month_first) return learnt.shows_day_first ? day_first : month_first;
  refuse(row, column,
         "it is ambiguous, as the column does not show whether the day or the month comes first; write it as "
         "YYYY-MM-DD");
}

void TypedTable::refuse(std::size_t row, std::size_t column, std::string_view cause) const {
  const std::string_view cell = text(row, column);
  throw InputError(place(row), fmt("{} is {}; {}", heading(column), cell.empty() ? "empty" : in_quotes(cell), cause));
}

}  // namespace rackcast

#include "io/text/typed_table.hpp"

#include <algorithm>
#include <cmath>

#include "base/number_text.hpp"
#include "base/text.hpp"
#include "io/text/csv_records.hpp"
#include "io/text/table_header.hpp"
#include "io/text/text_file.hpp"
#include "io/text/typed_number.hpp"
#include "io/text/typed_time.hpp"

namespace rackcast {
namespace {

bool is_totals_label(std::string_view cell) {
  if (cell.ends_with(':')) cell.remove_suffix(1);
  return is_any_word(cell, {"total", "totals", "grand total", "subtotal", "sum"});
}

// "3/4/2025" and "03.04.2025", whose first number may be the day or the month.
bool may_start_with_day_or_month(std::string_view cell) {
  constexpr std::string_view marks = "-/.";
  return cell.size() >= 8 && (marks.contains(cell[1]) || marks.contains(cell[2]));
}

// A header comes again where files were joined, each with its header and perhaps a byte order mark.
bool repeats_header(std::span<const std::string_view> fields, const TableHeader& header) {
  constexpr std::string_view mark = "\uFEFF";
  const std::span<const std::string> headings = header.headings;
  if (headings.empty() || fields.size() < headings.size()) return false;
  return std::ranges::equal(fields.first(headings.size()), headings,
                            [&](std::string_view field, std::string_view heading) {
                              return field.substr(field.starts_with(mark) ? mark.size() : 0) == heading;
                            });
}

void refuse_extra_fields(std::span<const std::string_view> fields, const Place& place, const TableHeader& header,
                         bool may_be_padded) {
  for (std::size_t field = header.headings.size(); field < fields.size(); ++field) {
    if (fields[field].empty() && (may_be_padded || field < header.width)) continue;
    throw InputError(place,
                     fmt("the row has too many fields: column {} is {}, and the header names only {}; put quotes "
                         "around a value that holds {}",
                         field + 1, fields[field].empty() ? "empty" : in_quotes(fields[field]), header.headings.size(),
                         in_quotes({&header.separator, 1})));
  }
}

}  // namespace

TypedTable::TypedTable(const std::filesystem::path& file, std::span<const TableColumn> columns, Warnings& warnings,
                       UnknownColumns unknown, const std::stop_token& stop)
    : TypedTable(without_byte_order_mark(read_bytes(file), file.string()), file.string(), columns, warnings, unknown,
                 stop) {}

TypedTable::TypedTable(std::string text, std::string file, std::span<const TableColumn> columns, Warnings& warnings,
                       UnknownColumns unknown, const std::stop_token& stop)
    : text_(std::move(text)), file_(std::move(file)) {
  if (text_.size() > UINT32_MAX) throw InputError(Place{file_}, "is too large for a text table");
  refuse_long_lines(text_, file_);
  const TableHeader header = find_table_header(text_, file_, columns, unknown, warnings);
  separator_ = header.separator;
  for (std::size_t column = 0; column < columns.size(); ++column) {
    const std::optional<std::size_t> field = header.fields[column];
    columns_.push_back({.heading = field ? header.headings[*field] : std::string(columns[column].name),
                        .is_required = columns[column].is_required,
                        .field = field});
  }
  const bool is_all_utf8 = is_utf8(text_);
  std::vector<TotalsLabel> labels;
  bool is_padded = true;
  CsvRecords records(std::span<char>(text_).subspan(header.end), separator_, header.line + 1);
  while (records.next()) {
    throw_if_stopped(stop);
    const std::span<const std::string_view> fields = records.fields();
    if (!records.fault().empty()) {
      const std::size_t field = fields.size() - 1;
      std::string name = field < header.headings.size() ? in_quotes(header.headings[field]) : std::to_string(field + 1);
      if (std::ranges::contains(header.fields, field)) name = header.headings[field];
      throw InputError(Place{file_, records.line()}, fmt("in the column {}, {}", name, records.fault()));
    }
    const auto first = std::ranges::find_if(fields, [](std::string_view field) { return !field.empty(); });
    if (first == fields.end() || repeats_header(fields, header)) continue;
    if (is_totals_label(*first)) labels.push_back({rows(), static_cast<std::size_t>(first - fields.begin()), *first});
    // Among rows that fit the header, one that is longer has a separator too many, even if its last field is empty.
    is_padded = is_padded && fields.size() > header.headings.size();
    if (fields.size() > header.headings.size()) refuse_extra_fields(fields, {file_, records.line()}, header, is_padded);
    add_row(fields, records.line());
  }
  if (!is_all_utf8) refuse_other_encodings();
  for (std::size_t column = 0; column < columns_.size(); ++column) learn_notation(column, stop);
  refuse_totals_rows(labels);
}

void TypedTable::refuse_other_encodings() const {
  for (std::size_t row = 0; row < rows(); ++row) {
    for (std::size_t column = 0; column < columns_.size(); ++column) {
      if (!is_utf8(text(row, column))) refuse(row, column, fmt("it is not UTF-8, so {}", save_as_utf8));
    }
  }
}

// Whether the label is no name among names: its column is not read, or starts with a number or a date.
bool TypedTable::stands_among_numbers(const TotalsLabel& label) const {
  for (std::size_t column = 0; column < columns_.size(); ++column) {
    if (columns_[column].field != label.field) continue;
    const std::string_view first = text(0, column);
    return holds_number(0, column) || parse_typed_time(first, DateOrder::day_first) ||
           parse_typed_time(first, DateOrder::month_first);
  }
  return true;
}

// A task or a job may be called "total" or "sum" too, and by chance need as many cores as all before it. So the label
// alone decides nothing. The row is one of totals if it leaves a required cell empty, or if it holds nothing but the
// sums of several rows and is not a task called "sum" among other named tasks.
void TypedTable::refuse_totals_rows(std::span<const TotalsLabel> labels) const {
  std::vector<double> sums(columns_.size());
  std::size_t summed = 0;
  const auto value_of = [&](std::size_t row, std::size_t column) {
    const bool has_comma = columns_[column].shows_decimal_comma;
    return parse_typed_number(text(row, column), has_comma ? DecimalMark::comma : DecimalMark::point).value_or(0);
  };
  for (const TotalsLabel& label : labels) {
    bool lacks_value = false;
    bool has_sum = false;
    bool has_other_value = false;
    for (std::size_t column = 0; column < columns_.size(); ++column) {
      for (std::size_t row = summed; row < label.row; ++row) sums[column] += value_of(row, column);
      if (text(label.row, column).empty()) {
        lacks_value |= columns_[column].is_required;
      } else if (columns_[column].field != label.field) {
        const bool is_sum = holds_number(label.row, column) &&
                            std::abs(value_of(label.row, column) - sums[column]) <= 1e-9 * std::abs(sums[column]);
        (is_sum ? has_sum : has_other_value) = true;
      }
    }
    summed = label.row;
    const bool is_name = equal_ignoring_case(label.text, "sum") && !stands_among_numbers(label);
    if (!lacks_value && (!has_sum || has_other_value || label.row < 2 || is_name)) continue;
    throw InputError(place(label.row), fmt("column {} is {}; a totals row is not data, remove it", label.field + 1,
                                           in_quotes(label.text)));
  }
}

void TypedTable::add_row(std::span<const std::string_view> fields, std::size_t line) {
  for (Column& column : columns_) {
    if (!column.field) continue;
    Cell& cell = column.cells.emplace_back();
    if (*column.field < fields.size()) {
      const std::string_view field = fields[*column.field];
      cell = {static_cast<std::uint32_t>(field.data() - text_.data()), static_cast<std::uint32_t>(field.size())};
    } else if (column.is_required) {
      throw InputError(Place{file_, line},
                       fmt("the row has too few fields: it starts with {} and ends before the column {}",
                           in_quotes(fields.front()), column.heading));
    }
  }
  lines_.push_back(line);
}

void TypedTable::learn_notation(std::size_t column, const std::stop_token& stop) {
  Column& learnt = columns_[column];
  for (std::size_t row = 0; row < learnt.cells.size(); ++row) {
    throw_if_stopped(stop);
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
  if (const auto whole = whole_text_as<std::int64_t>(cell)) return whole;
  const std::optional<double> found = number_within(row, column, cell);
  if (!found || *found != std::floor(*found)) refuse(row, column, "it must be a whole number");
  // Beyond this size a double has lost digits.
  if (std::abs(*found) > 0x1p53) refuse(row, column, "it is too large");
  return static_cast<std::int64_t>(*found);
}

std::optional<Millis> TypedTable::time(std::size_t row, std::size_t column, std::optional<Millis> unit) const {
  const std::string_view cell = text(row, column);
  if (cell.empty()) return std::nullopt;
  if (const auto found = parse_typed_time(cell)) return found;
  if (const auto count = unit ? number_within(row, column, cell) : std::nullopt) {
    const double ms = std::round(*count * in_ms(*unit));
    if (ms < in_ms(first_time) || ms > in_ms(last_time)) {
      refuse(row, column, "it must lie in the years 1 to 9999");
    }
    return Millis{static_cast<std::int64_t>(ms)};
  }
  if (const auto found = parse_unambiguous_time(cell)) return found;
  const std::optional<Millis> day_first = parse_typed_time(cell, DateOrder::day_first);
  const std::optional<Millis> month_first = parse_typed_time(cell, DateOrder::month_first);
  if (!day_first) refuse(row, column, "it must be a time such as 2025-03-12 17:35:00");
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

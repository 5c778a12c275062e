#include "plain/cells.hpp"

#include <cmath>
#include <stdexcept>

#include "base/text.hpp"

namespace rackcast::testing::plain {
namespace {

Range around(double value, double margin) { return {value - margin, value + margin}; }

std::string value_text(const Value& value) {
  if (const auto* text = std::get_if<std::string>(&value)) return in_quotes(*text);
  const auto* range = std::get_if<Range>(&value);
  if (range == nullptr) return "null";
  return range->low == range->high ? fmt("{}", range->low) : fmt("{:.13g} to {:.13g}", range->low, range->high);
}

bool allows(const Value& expected, const Value& actual) {
  if (expected.index() != actual.index()) return false;
  if (const auto* range = std::get_if<Range>(&expected)) {
    const auto& found = std::get<Range>(actual);
    return range->low <= found.low && found.high <= range->high;
  }
  const auto* text = std::get_if<std::string>(&expected);
  return text == nullptr || *text == std::get<std::string>(actual);
}

bool same_column(const Cell& expected, const Cell& actual) {
  return expected.suffix < 0 ? expected.column == actual.column : expected.name() == actual.name();
}

std::optional<std::string> row_difference(const Row& expected, const Row& actual) {
  if (expected.size() != actual.size()) return fmt("{} columns, expected {}", actual.size(), expected.size());
  for (std::size_t column = 0; column < expected.size(); ++column) {
    const Cell& right = expected[column];
    const Cell& found = actual[column];
    if (!same_column(right, found)) return fmt("column {} is {}, expected {}", column, found.name(), right.name());
    if (!allows(right.value, found.value)) {
      return fmt("{} is {}, expected {}", right.name(), value_text(found.value), value_text(right.value));
    }
  }
  return std::nullopt;
}

std::string row_label(const Row& row) {
  std::vector<std::string> parts;
  for (const Cell& cell : row) {
    if (cell.column == "timestamp" || cell.column == "task_id" || cell.column == "host_name" ||
        cell.column == "cluster_name") {
      parts.push_back(fmt("{} {}", cell.column, value_text(cell.value)));
    }
  }
  return join(parts, ", ");
}

}  // namespace

Range rounded(double value) {
  const double error = 1e-7 + 1e-13 * std::abs(value);
  return {std::floor(value + 0.5 - error), std::floor(value + 0.5 + error)};
}

Range as_float(double value, double slack) { return around(value, 2e-7 * std::abs(value) + slack); }
Range as_double(double value) { return around(value, 1e-9 * std::abs(value) + 1e-11); }

std::string Cell::name() const { return std::string(column) + (suffix < 0 ? "" : std::to_string(suffix)); }

const Value& value_in(const Row& row, std::string_view column) {
  for (const Cell& cell : row) {
    if (cell.column == column) return cell.value;
  }
  throw std::out_of_range(fmt("no column {}", column));
}

double number_in(const Row& row, std::string_view column) {
  const auto& range = std::get<Range>(value_in(row, column));
  return (range.low + range.high) / 2;
}

const std::string& text_in(const Row& row, std::string_view column) {
  return std::get<std::string>(value_in(row, column));
}

double column_sum(const Rows& rows, std::string_view column) {
  double sum = 0;
  for (const Row& row : rows) sum += number_in(row, column);
  return sum;
}

std::optional<std::string> first_difference(const Outcome& expected, const Outcome& actual) {
  // The tables nearest to a cause come first.
  for (const Table table :
       {Table::task, Table::service, Table::host, Table::job, Table::battery, Table::power_source}) {
    const Rows& right = expected.rows(table);
    const Rows& found = actual.rows(table);
    for (std::size_t row = 0; row < right.size() && row < found.size(); ++row) {
      if (const auto difference = row_difference(right[row], found[row])) {
        return fmt("{}, row {} ({}): {}", table_name(table), row, row_label(right[row]), *difference);
      }
    }
    if (right.size() != found.size()) {
      return fmt("{}: {} rows, expected {}", table_name(table), found.size(), right.size());
    }
  }
  if (const auto difference = row_difference(expected.summary, actual.summary)) return "summary: " + *difference;
  return std::nullopt;
}

}  // namespace rackcast::testing::plain

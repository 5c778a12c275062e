#include "traces/text_traces.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <ranges>

#include "base/text.hpp"
#include "io/text/bare_times.hpp"
#include "io/text/csv_records.hpp"
#include "io/text/gzip_text.hpp"
#include "io/text/typed_number.hpp"
#include "io/text/typed_table.hpp"
#include "traces/cells.hpp"
#include "traces/downloads.hpp"

namespace rackcast {
namespace {

// These are the ways in which R, NumPy and databases write a value that is not there.
bool is_no_value(std::string_view cell) { return is_any_word(cell, {"", "NA", "N/A", "NaN", "NaT", "null", "None"}); }

bool is_small_and_whole(std::optional<double> number) {
  return number && *number == std::floor(*number) && *number >= INT32_MIN && *number <= INT32_MAX;
}

class CellTyper {
 public:
  CellTyper(const TypedTable& table, Problems& problems) : table_(table), problems_(problems) {}

  Column read(std::size_t index, const TraceColumn& known) {
    Column column{.name = std::string(known.heading.name), .kind = CellKind::text};
    if (known.type == TraceCell::id) {
      problems_.attempt([&] { has_numbered_ids_ = are_numbered(index); });
      id_column_ = index;
    }
    if (known.type == TraceCell::id_list) {
      column.list_offsets.push_back(0);
      for (std::size_t row = 0; row < table_.rows(); ++row) add_ids(column, table_.text(row, index));
    } else if (known.type == TraceCell::text) {
      for (std::size_t row = 0; row < table_.rows(); ++row) column.texts.emplace_back(table_.text(row, index));
    } else if (known.type == TraceCell::id && !has_numbered_ids_) {
      fill(
          column.texts, [&](std::size_t row) { return std::string(required_text(row, index)); },
          [&](std::size_t row) { return fmt("on line {}", table_.place(row).line); });
    } else {
      column.kind = CellKind::number;
      // Every rule allows a 1, but ids must differ, and so must the times of a series.
      const auto stand_in = [&](std::size_t row) {
        if (known.type == TraceCell::id) return INT32_MAX - static_cast<double>(row);
        return known.type == TraceCell::time ? static_cast<double>(row + 1) : 1;
      };
      fill(column.reals, [&](std::size_t row) { return number_in(row, index, known); }, stand_in);
    }
    if (known.type == TraceCell::time && known.heading.is_required) {
      if (!problems_.attempt([&] { refuse_other_unit(column, index); })) {
        std::iota(column.reals.begin(), column.reals.end(), 1.0);
      }
      // The unit is settled here, where dates can still be told from numbers.
      column.kind = CellKind::time;
    }
    return column;
  }

 private:
  template <class Value, class Read, class StandIn>
  void fill(std::vector<Value>& values, const Read& read_cell, const StandIn& stand_in) {
    RefusedCells refused;
    values.reserve(table_.rows());
    while (!refused.is_full() && values.size() < table_.rows()) {
      const std::size_t row = values.size();
      try {
        values.push_back(read_cell(row));
      } catch (const InputError& error) {
        const std::string_view id = id_column_ ? table_.text(row, *id_column_) : "";
        refused.add(error.followed_by(id.empty() ? "" : fmt(" (task {})", in_quotes(id))).diagnostics());
        values.push_back(stand_in(row));
      }
    }
    while (values.size() < table_.rows()) values.push_back(stand_in(values.size()));
    problems_.attempt([&] { refused.throw_if_any(); });
  }

  [[nodiscard]] bool are_numbered(std::size_t index) const {
    return std::ranges::all_of(std::views::iota(std::size_t{0}, table_.rows()), [&](std::size_t row) {
      const std::string_view id = table_.text(row, index);
      // "007" stays as it is written, since the other file of the workload may have ids that are no numbers.
      if (id.size() > 1 && id[0] == '0' && id[1] != '.' && id[1] != ',') return false;
      return id.empty() || is_small_and_whole(table_.number_within(row, index, id));
    });
  }

  [[nodiscard]] std::string_view required_text(std::size_t row, std::size_t index) const {
    const std::string_view cell = table_.text(row, index);
    if (cell.empty()) table_.refuse(row, index, "this column needs a value in each row");
    return cell;
  }

  [[nodiscard]] double number_in(std::size_t row, std::size_t index, const TraceColumn& known) const {
    // A table needs only one of the price columns, but that in every row.
    const bool needs_value = known.heading.is_required || known.type == TraceCell::price;
    const std::string_view cell = needs_value ? required_text(row, index) : table_.text(row, index);
    if (!needs_value && is_no_value(cell)) return std::nan("");
    if (known.type == TraceCell::time && !table_.holds_number(row, index)) return in_ms(*table_.time(row, index));
    if (known.type == TraceCell::flag && !table_.holds_number(row, index)) {
      if (is_any_word(cell, {"true", "yes"})) return 1;
      if (is_any_word(cell, {"false", "no"})) return 0;
      table_.refuse(row, index, "it must be true or false");
    }
    return *table_.number(row, index);
  }

  void refuse_other_unit(const Column& times, std::size_t index) const {
    std::vector<double> bare;
    std::size_t first_row = 0;
    for (std::size_t row = 0; row < times.reals.size(); ++row) {
      if (!table_.holds_number(row, index)) continue;
      if (bare.empty()) first_row = row;
      bare.push_back(times.reals[row]);
    }
    if (const auto likelier = likelier_than_milliseconds(bare)) {
      table_.refuse(first_row, index,
                    fmt("a number counts milliseconds since 1970, but this looks like {}; write dates such as "
                        "2025-03-12 17:35:00",
                        *likelier));
    }
  }

  void add_ids(Column& column, std::string_view cell) const {
    // Data frames write a list as [1, 2] or ['a' 'b'].
    const bool is_bracketed = cell.starts_with('[') && cell.ends_with(']');
    const std::string_view between = is_bracketed ? " \t\r\n,'\"" : " \t\r\n";
    if (is_bracketed) cell = cell.substr(1, cell.size() - 2);
    if (has_numbered_ids_ && is_no_value(cell)) cell = {};
    for (std::size_t first = cell.find_first_not_of(between); first != std::string_view::npos;) {
      const std::size_t end = cell.find_first_of(between, first);
      const std::string_view id = cell.substr(first, end - first);
      // "3.0" is an id, but "1,234" may be two.
      const auto number = has_numbered_ids_ && id.ends_with(".0") ? parse_typed_number(id) : std::nullopt;
      column.texts.emplace_back(is_small_and_whole(number) ? id.substr(0, id.size() - 2) : id);
      first = cell.find_first_not_of(between, end);
    }
    column.list_offsets.push_back(static_cast<std::uint32_t>(column.texts.size()));
  }

  const TypedTable& table_;
  Problems& problems_;
  std::optional<std::size_t> id_column_;
  bool has_numbered_ids_ = false;
};

}  // namespace

MemoryTable read_text_trace(const std::filesystem::path& file, TraceTable table, Problems& problems,
                            Warnings& warnings) {
  std::string text = read_text_or_gzip(file);
  if (const DownloadReader read_download = reader_of_download(text, table)) {
    return read_download(std::move(text), file.string(), warnings);
  }
  const std::vector<TraceColumn> known = trace_columns(table);
  std::vector<TableColumn> headings(known.size());
  std::ranges::transform(known, headings.begin(), &TraceColumn::heading);
  const TypedTable cells(std::move(text), file.string(), headings, warnings);
  CellTyper typer(cells, problems);
  std::vector<Column> columns;
  for (std::size_t index = 0; index < known.size(); ++index) {
    if (cells.has(index) && known[index].type != TraceCell::unused) columns.push_back(typer.read(index, known[index]));
  }
  std::vector<std::size_t> lines(cells.rows());
  for (std::size_t row = 0; row < lines.size(); ++row) lines[row] = cells.place(row).line;
  return {file.string(), std::move(columns), std::move(lines)};
}

}  // namespace rackcast

#include "load/traces/text_traces.hpp"

#include <algorithm>
#include <cmath>
#include <ranges>

#include "base/text.hpp"
#include "io/gzip_text.hpp"
#include "io/typed_number.hpp"
#include "io/typed_table.hpp"
#include "load/imports/electricity_maps.hpp"

namespace rackcast {
namespace {

enum class Typed { id, id_list, number, time, flag, text, unused };

struct TextColumn {
  TableColumn heading;
  Typed type;
};

std::vector<TextColumn> text_columns(TraceTable table) {
  switch (table) {
    case TraceTable::tasks:
      return {{{"id", true}, Typed::id},
              {{"submission_time", true, {"submissionTime", "start_time"}}, Typed::time},
              {{"cpu_count", true}, Typed::number},
              {{"cpu_capacity", true}, Typed::number},
              {{"mem_capacity", true}, Typed::number},
              {{"name"}, Typed::text},
              {{"duration"}, Typed::number},
              {{"gpu_count"}, Typed::number},
              {{"gpu_capacity"}, Typed::number},
              {{"parents"}, Typed::id_list},
              {{"children"}, Typed::id_list},
              {{"deferrable"}, Typed::flag},
              {{"nature"}, Typed::text},
              {{"deadline"}, Typed::time},
              {{"node_count"}, Typed::number},
              {{"time_limit"}, Typed::number},
              {{"partition"}, Typed::text},
              {{"recorded_wait"}, Typed::number},
              {{"gpu_mem_capacity"}, Typed::unused},
              {{"stop_time"}, Typed::unused}};
    case TraceTable::fragments:
      return {{{"id", true}, Typed::id},      {{"duration", true}, Typed::number}, {{"cpu_usage", true}, Typed::number},
              {{"gpu_usage"}, Typed::number}, {{"timestamp"}, Typed::unused},      {{"cpu_count"}, Typed::unused},
              {{"gpu_count"}, Typed::unused}};
    case TraceTable::carbon:
      return {{{"timestamp", true}, Typed::time}, {{"carbon_intensity", true}, Typed::number}};
    case TraceTable::price:
      return {
          {{"timestamp", true}, Typed::time}, {{"price_per_kwh"}, Typed::number}, {{"price_per_mwh"}, Typed::number}};
    case TraceTable::failures:
      return {{{"failure_interval", true}, Typed::number},
              {{"failure_duration", true}, Typed::number},
              {{"failure_intensity", true}, Typed::number}};
  }
  std::unreachable();
}

bool is_one_of(std::string_view cell, std::initializer_list<std::string_view> words) {
  return std::ranges::any_of(words, [&](std::string_view word) { return equal_ignoring_case(cell, word); });
}

// As R, NumPy and databases write a value that is not there.
bool is_no_value(std::string_view cell) { return is_one_of(cell, {"", "NA", "N/A", "NaN", "NaT", "null", "None"}); }

bool is_small_and_whole(std::optional<double> number) {
  return number && *number == std::floor(*number) && *number >= INT32_MIN && *number <= INT32_MAX;
}

class CellTyper {
 public:
  CellTyper(const TypedTable& table, Warnings& warnings) : table_(table), warnings_(warnings) {}

  Column read(std::size_t index, const TextColumn& known) {
    Column column{.name = std::string(known.heading.name), .kind = CellKind::text};
    if (known.type == Typed::id) {
      has_numbered_ids_ = std::ranges::all_of(std::views::iota(std::size_t{0}, table_.rows()), [&](std::size_t row) {
        if (table_.text(row, index).empty()) table_.refuse(row, index, "each row needs the id of its task");
        // "007" stays as it is written, since the other file of the workload may have ids that are no numbers.
        const std::string_view id = table_.text(row, index);
        if (id.size() > 1 && id[0] == '0' && id[1] != '.' && id[1] != ',') return false;
        return is_small_and_whole(table_.number_within(row, index, id));
      });
    }
    if (known.type == Typed::id_list) {
      column.list_offsets.push_back(0);
      for (std::size_t row = 0; row < table_.rows(); ++row) add_ids(column, table_.text(row, index));
    } else if (known.type == Typed::text || (known.type == Typed::id && !has_numbered_ids_)) {
      for (std::size_t row = 0; row < table_.rows(); ++row) column.texts.emplace_back(table_.text(row, index));
    } else {
      column.kind = CellKind::number;
      column.reals.reserve(table_.rows());
      for (std::size_t row = 0; row < table_.rows(); ++row) column.reals.push_back(number_in(row, index, known));
    }
    if (known.type == Typed::time && known.heading.is_required) warn_of_other_unit(column, index);
    return column;
  }

 private:
  [[nodiscard]] double number_in(std::size_t row, std::size_t index, const TextColumn& known) const {
    const std::string_view cell = table_.text(row, index);
    if (!known.heading.is_required && is_no_value(cell)) return std::nan("");
    if (known.type == Typed::time && !cell.empty() && !table_.holds_number(row, index)) {
      return in_ms(*table_.time(row, index));
    }
    if (known.type == Typed::flag && !table_.holds_number(row, index)) {
      if (is_one_of(cell, {"true", "yes"})) return 1;
      if (is_one_of(cell, {"false", "no"})) return 0;
      table_.refuse(row, index, "it must be true or false");
    }
    if (cell.empty()) table_.refuse(row, index, "this column needs a value in each row");
    return *table_.number(row, index);
  }

  // Times that count from the start of a trace begin near 0. These begin where dates in another unit would.
  void warn_of_other_unit(const Column& times, std::size_t index) const {
    if (times.reals.empty() || !table_.holds_number(0, index)) return;
    const auto [first, last] = std::ranges::minmax(times.reals);
    const bool are_seconds = first > 6e8 && last < 4e9;
    const bool are_days = first > 33'000 && last < 73'000;
    if (!are_seconds && !are_days) return;
    warnings_.add(table_.place(0),
                  fmt("{} is {}, which is read as milliseconds since 1970; if it counts {}, write "
                      "dates such as 2025-03-12 17:35:00",
                      table_.heading(index), table_.text(0, index), are_seconds ? "seconds" : "a spreadsheet's days"));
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
  Warnings& warnings_;
  bool has_numbered_ids_ = false;
};

MemoryTable carbon_of_electricity_maps(std::string text, const std::string& file, Warnings& warnings) {
  ElectricityMapsReader reader(Intensity::life_cycle);
  reader.add(std::move(text), file);
  ImportedCarbon carbon = reader.finish();
  for (const auto& [reason, count] : carbon.account.skipped) {
    warnings.add({file}, fmt("skipped {}: {}", count_of(count, "row"), reason));
  }
  const std::size_t rows = carbon.times_ms.size();
  std::vector<Column> columns(2);
  columns[0] = {.name = "timestamp", .kind = CellKind::time, .integers = std::move(carbon.times_ms)};
  columns[1] = {.name = "carbon_intensity", .kind = CellKind::number, .reals = std::move(carbon.intensities)};
  return {file, std::move(columns), std::vector<std::size_t>(rows)};
}

}  // namespace

MemoryTable read_text_trace(const std::filesystem::path& file, TraceTable table, Warnings& warnings) {
  std::string text = read_text_or_gzip(file);
  if (table == TraceTable::carbon && is_electricity_maps(text)) {
    return carbon_of_electricity_maps(std::move(text), file.string(), warnings);
  }
  const std::vector<TextColumn> known = text_columns(table);
  std::vector<TableColumn> headings(known.size());
  std::ranges::transform(known, headings.begin(), &TextColumn::heading);
  const TypedTable cells(std::move(text), file.string(), headings, warnings);
  CellTyper typer(cells, warnings);
  std::vector<Column> columns;
  Problems problems;
  for (std::size_t index = 0; index < known.size(); ++index) {
    if (!cells.has(index) || known[index].type == Typed::unused) continue;
    problems.attempt([&] { columns.push_back(typer.read(index, known[index])); });
  }
  problems.throw_if_any();
  std::vector<std::size_t> lines(cells.rows());
  for (std::size_t row = 0; row < lines.size(); ++row) lines[row] = cells.place(row).line;
  return {file.string(), std::move(columns), std::move(lines)};
}

}  // namespace rackcast

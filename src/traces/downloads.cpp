#include "traces/downloads.hpp"

#include <algorithm>
#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

#include "base/text.hpp"
#include "io/text/csv_records.hpp"
#include "io/text/typed_table.hpp"
#include "traces/cells.hpp"
#include "traces/import/electricity_maps.hpp"
#include "traces/market_clock.hpp"
#include "traces/pvgis.hpp"

namespace rackcast {
namespace {

// The rows of a download that have a value, and a count of those that have none.
struct DownloadRows {
  std::vector<std::int64_t> times_ms;
  std::vector<double> values;
  std::vector<std::size_t> lines;
  std::size_t skipped = 0;
  std::size_t first_skipped_line = 0;

  void add(Millis time, double value, const Place& place) {
    times_ms.push_back(time.count());
    values.push_back(value);
    lines.push_back(place.line);
  }

  void skip(const Place& place) {
    if (skipped++ == 0) first_skipped_line = place.line;
  }

  MemoryTable into_table(const std::string& file, const std::string& value_name, Warnings& warnings) && {
    if (skipped > 0) {
      if (values.empty()) throw InputError({file}, "no row has a value");
      warnings.add({file, first_skipped_line}, fmt("skipped {} without a value", count_of(skipped, "row")));
    }
    std::vector<Column> columns(2);
    columns[0] = {.name = "timestamp", .kind = CellKind::time, .integers = std::move(times_ms)};
    columns[1] = {.name = value_name, .kind = CellKind::number, .reals = std::move(values)};
    return {file, std::move(columns), std::move(lines)};
  }
};

// These are the ways in which the services mark a value that is not published yet, or not expected.
bool is_unpublished(std::string_view cell) { return is_any_word(cell, {"", "-", "n/e", "n/a", "null"}); }

MemoryTable read_electricity_maps(std::string text, const std::string& file, Warnings& warnings) {
  ElectricityMapsReader reader(Intensity::life_cycle);
  reader.add(std::move(text), file);
  ImportedCarbon carbon = reader.finish();
  for (const auto& [reason, count] : carbon.account.skipped) {
    warnings.add({file}, fmt("skipped {}: {}", count_of(count, "row"), reason));
  }
  std::vector<std::size_t> unknown_lines(carbon.times_ms.size());
  return DownloadRows{std::move(carbon.times_ms), std::move(carbon.intensities), std::move(unknown_lines)}.into_table(
      file, "carbon_intensity", warnings);
}

MemoryTable read_british_intensities(std::string text, const std::string& file, Warnings& warnings) {
  constexpr std::size_t time_column = 0;
  constexpr std::size_t actual_column = 1;
  const std::vector<TableColumn> columns{{"Datetime (UTC)", true}, {"Actual Carbon Intensity (gCO2/kWh)", true}};
  const TypedTable table(std::move(text), file, columns, warnings, UnknownColumns::ignore);
  DownloadRows rows;
  for (std::size_t row = 0; row < table.rows(); ++row) {
    const std::optional<Millis> time = table.time(row, time_column);
    if (!time) table.refuse(row, time_column, "each row needs a time");
    if (is_unpublished(table.text(row, actual_column))) {
      rows.skip(table.place(row));
    } else {
      rows.add(*time, required_amount(table, row, actual_column), table.place(row));
    }
  }
  return std::move(rows).into_table(file, "carbon_intensity", warnings);
}

// The older form has the unit in square brackets, and the newer one in round ones.
std::vector<std::string> entsoe_price_headings() {
  std::vector<std::string> headings;
  for (const std::string_view currency : split("EUR GBP PLN RON BGN UAH CHF CZK HUF Currency", ' ')) {
    headings.push_back(fmt("Day-ahead Price ({}/MWh)", currency));
    headings.push_back(fmt("Day-ahead Price [{}/MWh]", currency));
  }
  return headings;
}

// `seen` is the column's value in earlier rows, if they had one.
void refuse_second_value(const TypedTable& table, std::size_t row, std::size_t column, std::string_view& seen) {
  const std::string_view cell = table.text(row, column);
  if (seen.empty()) seen = cell;
  if (cell.empty() || equal_ignoring_case(cell, seen)) return;
  table.refuse(row, column, fmt("earlier rows have {}, and a trace is for one area and one currency", in_quotes(seen)));
}

MemoryTable read_entsoe_prices(std::string text, const std::string& file, Warnings& warnings) {
  enum : std::size_t { period_column, price_column, area_column, currency_column };
  const std::vector<std::string> prices = entsoe_price_headings();
  const std::vector<TableColumn> columns{
      {"MTU (CET/CEST)",
       true,
       {"MTU (CET)", "MTU (EET/EEST)", "MTU (EET)", "MTU (WET/WEST)", "MTU (WET)", "MTU (UTC)"}},
      {prices.front(), true, {prices.begin() + 1, prices.end()}},
      {"Area"},
      {"Currency"}};
  const TypedTable table(std::move(text), file, columns, warnings, UnknownColumns::ignore);
  MarketClock clock(table, period_column);
  DownloadRows rows;
  std::string_view area;
  std::string_view currency;
  for (std::size_t row = 0; row < table.rows(); ++row) {
    const std::optional<Millis> start = clock.start_of_period(row);
    if (is_unpublished(table.text(row, price_column))) {
      // The older form has an empty row for the hour that spring skips, which leaves no gap.
      if (start) rows.skip(table.place(row));
      continue;
    }
    if (!start) table.refuse(row, period_column, "the clocks skip that time in spring, so it can have no price");
    refuse_second_value(table, row, area_column, area);
    refuse_second_value(table, row, currency_column, currency);
    rows.add(*start, *table.number(row, price_column), table.place(row));
  }
  return std::move(rows).into_table(file, "price_per_mwh", warnings);
}

}  // namespace

DownloadReader reader_of_download(std::string_view text, TraceTable table) {
  // Titles may stand above the header, so more than the first line is searched.
  constexpr std::size_t header_bytes = 4096;
  std::string start = to_lower(text.substr(0, header_bytes));
  std::ranges::replace(start, '_', ' ');
  if (table == TraceTable::carbon && start.contains("datetime (utc)")) {
    if (start.contains("eq/kwh (")) return read_electricity_maps;
    if (start.contains("actual carbon intensity (")) return read_british_intensities;
  }
  if (table == TraceTable::price && start.contains("mtu (") && start.contains("day-ahead price")) {
    return read_entsoe_prices;
  }
  if (table == TraceTable::plant && looks_like_pvgis(start)) return read_pvgis;
  return nullptr;
}

}  // namespace rackcast

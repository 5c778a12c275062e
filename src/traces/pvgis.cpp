// An hourly download of PVGIS has lines about the place and the plant, a table, and a legend:
//
//   Latitude (decimal degrees):	52.010
//   Nominal power of the PV system (c-Si) (kWp):	2.0
//   time,P,G(i),H_sun,T2m,WS10m,Int
//   20230621:1110,1502.4,905.1,60.2,21.3,3.1,0.0
//
//   P: PV system power (W)
//
// This row says that from 11:00 UTC on the plant gave 1502.4 of 2,000 W. The minutes tell when in the hour the
// satellite passed.
#include "traces/pvgis.hpp"

#include <algorithm>
#include <cstddef>
#include <optional>
#include <utility>
#include <vector>

#include "base/error.hpp"
#include "base/text.hpp"
#include "io/text/csv_records.hpp"
#include "io/text/typed_number.hpp"
#include "io/text/typed_table.hpp"
#include "io/text/typed_time.hpp"
#include "traces/series_traces.hpp"

namespace rackcast {
namespace {

// What a spreadsheet may have put around a cell.
constexpr std::string_view cell_padding = " \t,;\"";
constexpr std::string_view pvgis_advice = R"(download the hourly data from PVGIS with "PV power" ticked)";

std::string_view without_padding(std::string_view text) {
  const std::size_t first = text.find_first_not_of(cell_padding);
  if (first == std::string_view::npos) return {};
  return text.substr(first, text.find_last_not_of(cell_padding) + 1 - first);
}

// Here and in `nominal_power_w`, the line is in lower case.
bool is_pvgis_header(std::string line) {
  std::ranges::replace_if(line, [](char letter) { return cell_padding.contains(letter); }, ',');
  return std::ranges::contains(split(line, ','), "time");
}

double nominal_power_w(std::string_view line, const Place& place) {
  const std::string_view written = without_padding(line.substr(line.find_last_of(":)") + 1));
  // PVGIS writes a decimal point, so only a comma leaves a doubt.
  const std::optional<double> with_point = parse_typed_number(written, DecimalMark::point);
  const auto with_comma = written.contains(',') ? parse_typed_number(written, DecimalMark::comma) : std::nullopt;
  const double kwp = with_point.value_or(with_comma.value_or(0));
  if ((with_point && with_comma) || kwp <= 0 || kwp > 1e12) {
    throw InputError(
        place, fmt("the nominal power is {}; it must be a number of kWp above 0, such as 1.5", in_quotes(written)));
  }
  return 1000 * kwp;
}

struct PvgisLayout {
  std::optional<double> nominal_w;
  bool has_header = false;
  std::size_t legend_offset = std::string::npos;
};

PvgisLayout layout_of_pvgis(std::string_view text, const std::string& file) {
  PvgisLayout layout;
  bool follows_empty_line = false;
  std::string_view rest = text;
  for (std::size_t number = 1; !rest.empty(); ++number) {
    const std::size_t offset = text.size() - rest.size();
    const std::string line = to_lower(without_padding(take_line(rest)));
    const bool is_words = !line.empty() && line[0] >= 'a' && line[0] <= 'z';
    if (!layout.has_header) {
      if (line.starts_with("nominal power")) layout.nominal_w = nominal_power_w(line, {file, number});
      layout.has_header = is_pvgis_header(line);
    } else if (layout.legend_offset == std::string::npos) {
      if (line.starts_with("p:") || (is_words && follows_empty_line)) layout.legend_offset = offset;
    } else if (!line.empty() && line[0] >= '0' && line[0] <= '9') {
      throw InputError({file, number},
                       "this row stands below the end of the table; a file holds one download of PVGIS, which can "
                       "span several years");
    }
    follows_empty_line = line.empty();
  }
  return layout;
}

Millis start_of_pvgis_hour(const TypedTable& table, std::size_t row, std::size_t column) {
  const std::string_view cell = table.text(row, column);
  std::optional<Millis> time;
  if (cell.size() == 13 && cell[8] == ':') {
    time = parse_typed_time(fmt("{}-{}-{} {}:{}", cell.substr(0, 4), cell.substr(4, 2), cell.substr(6, 2),
                                cell.substr(9, 2), cell.substr(11)));
  } else {
    time = parse_typed_time(cell);
  }
  if (!time) table.refuse(row, column, "it must be a time such as 20230621:1110");
  return round_down(*time, one_hour);
}

}  // namespace

bool looks_like_pvgis(std::string_view start) {
  return start.contains("latitude") && !start.contains("capacity factor");
}

MemoryTable read_pvgis(std::string text, const std::string& file, Warnings& warnings) {
  enum : std::size_t { time_column, power_column };
  const PvgisLayout layout = layout_of_pvgis(text, file);
  if (!layout.has_header || !layout.nominal_w) {
    throw InputError(
        {file}, fmt("this looks like a file of PVGIS, but lacks {}; {}",
                    layout.has_header ? "the nominal power of the PV system" : "the columns time and P", pvgis_advice));
  }
  text.resize(std::min(layout.legend_offset, text.size()));
  const std::vector<TableColumn> headings{{"time", true}, {"P"}};
  const TypedTable table(std::move(text), file, headings, warnings, UnknownColumns::ignore);
  if (!table.has(power_column)) throw InputError({file}, fmt("the table lacks the column P; {}", pvgis_advice));
  std::vector<Column> columns{{.name = "timestamp", .kind = CellKind::time},
                              {.name = "capacity_factor", .kind = CellKind::number}};
  std::vector<std::size_t> lines;
  const double most_w = highest_capacity_factor * *layout.nominal_w;
  for (std::size_t row = 0; row < table.rows(); ++row) {
    columns[0].integers.push_back(start_of_pvgis_hour(table, row, time_column).count());
    const double power_w = table.number(row, power_column).value_or(-1);
    if (power_w < 0 || power_w > most_w) {
      table.refuse(row, power_column, fmt("it must be from 0 to {} W, which is twice the nominal power", most_w));
    }
    columns[1].reals.push_back(power_w / *layout.nominal_w);
    lines.push_back(table.place(row).line);
  }
  return {file, std::move(columns), std::move(lines)};
}

}  // namespace rackcast

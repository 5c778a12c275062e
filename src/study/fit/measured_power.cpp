#include "study/fit/measured_power.hpp"

#include <algorithm>
#include <cmath>

#include "base/text.hpp"
#include "io/text/bare_times.hpp"
#include "io/text/typed_table.hpp"

namespace rackcast {
namespace {

constexpr std::size_t meter_time_column = 0;
constexpr std::size_t meter_power_column = 1;

struct MeterRow {
  Millis time;
  double power_w;
  std::size_t row;
};

Millis meter_time_of(const TypedTable& table, std::size_t row, Millis time_zero) {
  if (table.text(row, meter_time_column).empty()) table.refuse(row, meter_time_column, "a reading needs a time");
  if (!table.holds_number(row, meter_time_column)) return table.time(row, meter_time_column).value() - time_zero;
  const double ms = std::round(table.number(row, meter_time_column).value());
  if (std::abs(ms) > 1e15) table.refuse(row, meter_time_column, "it must be ms from time zero, or a date and time");
  return Millis{static_cast<std::int64_t>(ms)};
}

// The power is empty for a gap in the readings. A meter that drops out often reports 0, against which no error is a
// percentage.
std::optional<double> meter_power_of(const TypedTable& table, std::size_t row) {
  const double power_w = table.number(row, meter_power_column).value_or(0);
  if (power_w == 0) return std::nullopt;
  if (power_w < 1e-3 || power_w > 1e15) table.refuse(row, meter_power_column, "it must be from 0.001 to 1e15 W");
  return power_w;
}

// A spreadsheet may save a date as days since 1899. Read as ms, all such dates would lie around the run's first minute.
void refuse_serial_dates(std::span<const MeterRow> rows, const TypedTable& table) {
  std::vector<double> numbers;
  for (const MeterRow& reading : rows) {
    if (!table.holds_number(reading.row, meter_time_column)) return;
    numbers.push_back(table.number(reading.row, meter_time_column).value());
  }
  if (!look_like_spreadsheet_days(numbers)) return;
  table.refuse(rows[0].row, meter_time_column,
               "it looks like a spreadsheet's count of days; format the column as YYYY-MM-DD HH:MM:SS and save again");
}

void sort_meter_rows(std::vector<MeterRow>& rows, const TypedTable& table) {
  std::ranges::stable_sort(rows, {}, &MeterRow::time);
  const auto repeat = std::ranges::adjacent_find(rows, {}, &MeterRow::time);
  if (repeat == rows.end()) return;
  if (table.holds_number(repeat[0].row, meter_time_column) && table.holds_number(repeat[1].row, meter_time_column) &&
      table.number(repeat[0].row, meter_time_column) != table.number(repeat[1].row, meter_time_column)) {
    table.refuse(repeat[1].row, meter_time_column,
                 fmt("line {} is in the same millisecond; a number counts ms from time zero, not hours or days",
                     table.place(repeat->row).line));
  }
  table.refuse(repeat[1].row, meter_time_column,
               fmt("line {} has the same time; give one reading for each time, summed over all hosts",
                   table.place(repeat->row).line));
}

std::string utc_minute_of(Millis time_since_1970) {
  return fmt("{:%F %R} UTC", std::chrono::sys_time<Millis>(time_since_1970));
}

}  // namespace

MeasuredPower read_measured_power(const std::filesystem::path& file, Millis time_zero, Warnings& warnings) {
  const std::vector<TableColumn> columns{{"timestamp", true, {}}, {"power_draw", true, {}}};
  const TypedTable table(file, columns, warnings);
  std::vector<MeterRow> rows;
  std::optional<std::size_t> first_gap;
  for (std::size_t row = 0; row < table.rows(); ++row) {
    const Millis time = meter_time_of(table, row, time_zero);
    if (const std::optional<double> power_w = meter_power_of(table, row)) {
      rows.push_back({time, *power_w, row});
    } else if (!first_gap) {
      first_gap = row;
    }
  }
  if (rows.empty()) throw InputError({file.string()}, "the table has no reading with a power_draw above 0");
  if (first_gap) {
    warnings.add(table.place(*first_gap), fmt("power_draw is empty or 0, which counts as a gap; {} left out",
                                              count_of(table.rows() - rows.size(), "such row")));
  }
  refuse_serial_dates(rows, table);
  sort_meter_rows(rows, table);
  MeasuredPower measured{.file = file.string()};
  for (const MeterRow& row : rows) {
    measured.has_dates |= !table.holds_number(row.row, meter_time_column);
    measured.times.push_back(row.time);
    measured.power_w.push_back(row.power_w);
  }
  return measured;
}

void keep_within_run(MeasuredPower& measured, Millis time_zero, Millis end, Warnings& warnings) {
  std::vector<Millis>& times = measured.times;
  const Place place{measured.file};
  const auto first = std::ranges::lower_bound(times, Millis{0}) - times.begin();
  const auto last = std::ranges::upper_bound(times, end) - times.begin();
  const std::string run = fmt("the run, which begins at {} and lasts {} s", utc_minute_of(time_zero), in_seconds(end));
  if (first == last) {
    throw InputError(place, fmt("no reading lies within {}; they are from {} s to {} s after its beginning. A number "
                                "in timestamp counts ms from that beginning, not from 1970",
                                run, in_seconds(times.front()), in_seconds(times.back())));
  }
  if (last - first < std::ssize(times)) {
    warnings.add(place, fmt("left out {} before and {} after {}", count_of(first, "reading"),
                            with_thousands(std::ssize(times) - last), run));
  }
  times = {times.begin() + first, times.begin() + last};
  measured.power_w = {measured.power_w.begin() + first, measured.power_w.begin() + last};
  // Seconds since 1970, read as ms, fall on the 21st day of a long run.
  if (!measured.has_dates && times.size() > 1 && times.back() - times.front() < end / 200) {
    throw InputError(place, fmt("the readings span only {} s of {}; a number in timestamp counts ms, not seconds. If "
                                "they are that brief, write dates",
                                in_seconds(times.back() - times.front()), run));
  }
}

}  // namespace rackcast

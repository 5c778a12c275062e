#include "traces/series_traces.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "base/text.hpp"
#include "io/text/bare_times.hpp"
#include "traces/cells.hpp"

namespace rackcast {
namespace {

constexpr CellRule price_rule{CellKind::number, -largest_amount, largest_amount, false, "a number from -1e15 to 1e15"};
constexpr CellRule share_rule{CellKind::number, 0, 1, false, "a share of the hosts, from 0 to 1"};
constexpr CellRule factor_rule{CellKind::number, 0, highest_capacity_factor, false,
                               "a fraction of the peak power from 0 to 2, not a percentage or W"};
constexpr CellRule interval_rule{CellKind::duration, -in_ms(longest_duration), in_ms(longest_duration), false,
                                 "a duration of at most 1,000 years, in milliseconds"};

std::vector<std::int64_t> read_timestamps(const ColumnSource& source, const CellChecker& checker) {
  Column column = checker.read_flat("timestamp");
  const bool are_bare_numbers = column.kind == CellKind::number;
  checker.make_integers(column, time_rule);
  if (are_bare_numbers) {
    const std::vector<double> numbers(column.integers.begin(), column.integers.end());
    if (const auto likelier = likelier_than_milliseconds(numbers)) {
      throw InputError(source.place_of(0),
                       fmt("timestamp is {}; a number counts milliseconds since 1970, but this looks "
                           "like {}; store it as a timestamp",
                           column.integers.front(), *likelier));
    }
  }
  return std::move(column.integers);
}

// A spreadsheet saves the length of time 6:00 as 0.25, and a date as 44927.25. Either would pass for milliseconds.
std::vector<std::int64_t> read_failure_lengths(const CellChecker& checker, std::string_view name,
                                               const CellRule& rule) {
  Column column = checker.read_flat(name);
  const Column written = column;
  checker.make_integers(column, rule);
  const std::vector<double>& numbers = written.reals;
  const auto fraction = std::ranges::find_if(numbers, [](double number) { return number != std::floor(number); });
  constexpr double ms_in_a_second = 1000;
  if (fraction != numbers.end() &&
      (std::ranges::max(numbers) < ms_in_a_second || look_like_spreadsheet_days(numbers))) {
    checker.refuse(written, static_cast<std::size_t>(fraction - numbers.begin()),
                   "a length of time in milliseconds, but the column looks like hours or a spreadsheet's days");
  }
  return std::move(column.integers);
}

Series read_series(const ColumnSource& source, std::string_view name, const CellRule& rule) {
  const CellChecker checker(source);
  std::vector<std::int64_t> times;
  std::vector<double> values;
  Problems problems;
  problems.attempt([&] { times = read_timestamps(source, checker); });
  problems.attempt([&] { values = checker.reals(name, rule); });
  problems.throw_if_any();
  if (times.empty()) throw InputError({source.file()}, "the trace has no rows");

  std::vector<std::size_t> order(times.size());
  std::ranges::iota(order, 0U);
  if (!std::ranges::is_sorted(times)) std::ranges::stable_sort(order, {}, [&](std::size_t row) { return times[row]; });
  Series series{.file = source.file()};
  series.times.reserve(times.size());
  series.values.reserve(times.size());
  for (const std::size_t row : order) {
    if (!series.times.empty() && series.times.back() == Millis{times[row]}) {
      if (series.values.back() == values[row]) continue;
      throw InputError(
          source.place_of(row),
          fmt("{} is {}, but an earlier row has {} for the same time, {} UTC; keep the rows of one series, and give "
              "local times their zone",
              name, values[row], series.values.back(), iso_instant(Millis{times[row]})));
    }
    series.times.emplace_back(times[row]);
    series.values.push_back(values[row]);
  }
  return series;
}

Series read_price_trace(const ColumnSource& source) {
  const bool is_per_mwh = source.has("price_per_mwh");
  if (is_per_mwh == source.has("price_per_kwh")) {
    throw InputError({source.file()},
                     fmt("a price trace needs either the column price_per_kwh or price_per_mwh; it has {}",
                         is_per_mwh ? "both" : "neither"));
  }
  Series series = read_series(source, is_per_mwh ? "price_per_mwh" : "price_per_kwh", price_rule);
  if (is_per_mwh) {
    for (double& price : series.values) price /= 1000;
  }
  return series;
}

}  // namespace

Series read_series_trace(const ColumnSource& source, TraceTable table) {
  if (table == TraceTable::price) return read_price_trace(source);
  if (table == TraceTable::budget) return read_series(source, "power_budget", amount_rule);
  if (table == TraceTable::plant) return read_series(source, "capacity_factor", factor_rule);
  invariant(table == TraceTable::carbon, "the table is that of a series");
  return read_series(source, "carbon_intensity", amount_rule);
}

std::vector<Outage> read_failure_trace(const ColumnSource& source, Warnings& warnings) {
  const CellChecker checker(source);
  std::vector<std::int64_t> waits;
  std::vector<std::int64_t> lengths;
  std::vector<double> intensities;
  Problems problems;
  problems.attempt([&] { waits = read_failure_lengths(checker, "failure_interval", interval_rule); });
  problems.attempt([&] { lengths = read_failure_lengths(checker, "failure_duration", duration_rule); });
  problems.attempt([&] { intensities = checker.reals("failure_intensity", share_rule); });
  problems.throw_if_any();

  if (waits.empty()) warnings.add({source.file()}, "the trace has no rows, so no host fails");
  const auto is_negative = [](std::int64_t wait) { return wait < 0; };
  if (const auto first = std::ranges::find_if(waits, is_negative); first != waits.end()) {
    const auto count = static_cast<std::size_t>(std::ranges::count_if(waits, is_negative));
    warnings.add(source.place_of(static_cast<std::size_t>(first - waits.begin())),
                 fmt("failure_interval is {}; a negative one counts as 0 ({} in all)", *first, count_of(count, "row")));
  }
  std::vector<Outage> outages;
  outages.reserve(waits.size());
  for (std::size_t row = 0; row < waits.size(); ++row) {
    outages.push_back({Millis{std::max<std::int64_t>(waits[row], 0)}, Millis{lengths[row]}, intensities[row]});
  }
  return outages;
}

}  // namespace rackcast

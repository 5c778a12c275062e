#include "load/traces/series_traces.hpp"

#include <algorithm>
#include <numeric>

#include "base/text.hpp"
#include "load/traces/cells.hpp"

namespace rackcast {
namespace {

constexpr CellRule price_rule{CellKind::number, -largest_amount, largest_amount, false, "a number from -1e15 to 1e15"};
constexpr CellRule share_rule{CellKind::number, 0, 1, false, "a share of the hosts, from 0 to 1"};
constexpr CellRule interval_rule{CellKind::duration, -in_ms(longest_duration), in_ms(longest_duration), false,
                                 "a duration of at most 1,000 years, in milliseconds"};

Series read_series(const ColumnSource& source, std::string_view name, const CellRule& rule) {
  const CellChecker checker(source);
  std::vector<std::int64_t> times;
  std::vector<double> values;
  Problems problems;
  problems.attempt([&] { times = checker.integers("timestamp", time_rule); });
  problems.attempt([&] { values = checker.reals(name, rule); });
  problems.throw_if_any();
  if (times.empty()) throw InputError({source.file()}, "the trace has no rows");

  std::vector<std::size_t> order(times.size());
  std::ranges::iota(order, 0U);
  if (!std::ranges::is_sorted(times)) std::ranges::stable_sort(order, {}, [&](std::size_t row) { return times[row]; });
  Series series{.file = source.file()};
  series.times.reserve(times.size());
  series.values.reserve(times.size());
  for (std::size_t position = 0; position < order.size(); ++position) {
    const std::size_t row = order[position];
    if (position + 1 < order.size() && times[order[position + 1]] == times[row]) continue;
    series.times.emplace_back(times[row]);
    series.values.push_back(values[row]);
  }
  return series;
}

}  // namespace

Series read_carbon_trace(const ColumnSource& source) { return read_series(source, "carbon_intensity", amount_rule); }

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

std::vector<Outage> read_failure_trace(const ColumnSource& source, Warnings& warnings) {
  const CellChecker checker(source);
  std::vector<std::int64_t> waits;
  std::vector<std::int64_t> lengths;
  std::vector<double> intensities;
  Problems problems;
  problems.attempt([&] { waits = checker.integers("failure_interval", interval_rule); });
  problems.attempt([&] { lengths = checker.integers("failure_duration", duration_rule); });
  problems.attempt([&] { intensities = checker.reals("failure_intensity", share_rule); });
  problems.throw_if_any();

  if (waits.empty()) warnings.add({source.file()}, "the trace has no rows, so no host fails");
  const auto is_negative = [](std::int64_t wait) { return wait < 0; };
  if (const auto first = std::ranges::find_if(waits, is_negative); first != waits.end()) {
    const auto count = static_cast<std::size_t>(std::ranges::count_if(waits, is_negative));
    warnings.add(source.describe(
        static_cast<std::size_t>(first - waits.begin()),
        fmt("failure_interval is {}; a negative one counts as 0 ({} in all)", *first, count_of(count, "row"))));
  }
  std::vector<Outage> outages;
  outages.reserve(waits.size());
  for (std::size_t row = 0; row < waits.size(); ++row) {
    outages.push_back({Millis{std::max<std::int64_t>(waits[row], 0)}, Millis{lengths[row]}, intensities[row]});
  }
  return outages;
}

}  // namespace rackcast

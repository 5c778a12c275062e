#include "schedule/filter/signals.hpp"

#include <algorithm>

#include "base/units.hpp"

namespace rackcast {

Signals::Signals(const ScheduleInput& input, const TimeShift& settings)
    : settings_(settings), time_zero_((*input.policy_traces).time_zero) {
  // A site without a trace follows the first that has one.
  std::vector<SharedSeries> of_site = (*input.policy_traces).of_site;
  const auto first = std::ranges::find_if(of_site, [](const SharedSeries& trace) { return trace != nullptr; });
  if (first != of_site.end()) std::ranges::replace(of_site, nullptr, SharedSeries(*first));
  for (Lows& lows : lows_) lows.sites.resize(of_site.size());
  for (const SharedSeries& series : of_site) {
    if (!series) return;
    const auto known = std::ranges::find(traces_, series.get(), &Trace::series);
    trace_of_site_.push_back(static_cast<std::size_t>(known - traces_.begin()));
    if (known != traces_.end()) continue;
    const std::size_t first_row = series->row_at(time_zero_);
    traces_.push_back({series.get(), first_row, first_row, Millis{0}, RecentMean(settings.window_rows),
                       RecentMean(settings.stopper ? settings.stopper->window_rows : 1)});
    next_row_ = Millis{0};
  }
}

// The current row is the first of the horizon, but counts only when no other is left.
double Signals::quantile(const Series& series, std::size_t row, std::int64_t horizon_rows, double share) {
  const std::size_t count = std::min(static_cast<std::size_t>(horizon_rows - 1), series.values.size() - row - 1);
  if (count == 0) return series.values[row];
  const auto coming = std::span(series.values).subspan(row + 1, count);
  forecast_.assign(coming.begin(), coming.end());
  const auto pick =
      forecast_.begin() + std::min(round_half_up(static_cast<double>(count) * share), std::ssize(coming) - 1);
  std::nth_element(forecast_.begin(), pick, forecast_.end());
  return *pick;
}

void Signals::begin_row(Trace& trace) {
  const Series& series = *trace.series;
  const std::size_t row = trace.coming_row++;
  const double value = series.values[row];
  trace.coming_at = series.row_end(row, time_zero_);
  if (settings_.forecast) {
    trace.is_low = {value < quantile(series, row, settings_.forecast_rows, settings_.short_threshold),
                    value < quantile(series, row, settings_.forecast_rows, settings_.long_threshold)};
  } else {
    trace.mean.add(value);
    const bool is_below_mean = trace.mean.newest_above_mean() < 0;
    trace.is_low = {is_below_mean && value > (row == trace.first_row ? 0 : series.values[row - 1]), is_below_mean};
  }
  if (const auto& stopper = settings_.stopper) {
    trace.stopper_mean.add(value);
    trace.stops_tasks = stopper->forecast
                            ? value > quantile(series, row, stopper->forecast_rows, stopper->forecast_threshold)
                            : trace.stopper_mean.newest_above_mean() > 0;
  }
}

void Signals::begin_rows(Millis now) {
  next_row_ = never;
  for (Trace& trace : traces_) {
    trace.stops_tasks = false;
    if (trace.coming_at == now) begin_row(trace);
    next_row_ = std::min(next_row_, trace.coming_at);
  }
  for (std::size_t length = 0; length < lows_.size(); ++length) {
    Lows& lows = lows_[length];
    for (std::size_t site = 0; site < lows.sites.size(); ++site) {
      lows.sites[site] = traces_[trace_of_site_[site]].is_low[length] ? 1 : 0;
    }
    lows.anywhere = std::ranges::contains(lows.sites, 1);
    lows.everywhere = !std::ranges::contains(lows.sites, 0);
  }
}

}  // namespace rackcast

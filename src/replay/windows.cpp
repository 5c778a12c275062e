#include "replay/windows.hpp"

#include <algorithm>

namespace rackcast {
namespace {

constexpr std::size_t breakpoints_per_window = 2048;

// A window has few enough rows to stay in the cache. The state of a large fleet does not fit there anyway, and is then
// better fetched once for several samples.
std::size_t rows_per_window(std::size_t hosts) { return std::clamp<std::size_t>(6 * hosts, 16'384, 131'072); }

Millis next_multiple(Millis time, Millis step) { return step >= never ? never : round_down(time, step) + step; }

}  // namespace

Windows::Windows(const ReplayRequest& request, std::size_t rows_per_sample)
    : request_(request),
      end_(request.schedule.end),
      samples_(request.sample_interval, end_),
      rows_per_sample_(rows_per_sample) {
  for (const SharedSeries& trace : request.traces) {
    const auto known = std::ssize(trace_rows_);
    for (std::size_t row = trace->row_at(request.time_zero); trace->row_end(row, request.time_zero) < end_; ++row) {
      trace_rows_.push_back(trace->row_end(row, request.time_zero));
    }
    std::ranges::inplace_merge(trace_rows_, trace_rows_.begin() + known);
    trace_rows_.erase(std::ranges::unique(trace_rows_).begin(), trace_rows_.end());
  }
  trace_rows_.push_back(never);
}

std::size_t Windows::add_samples_at(Millis time, Window& window) {
  std::size_t rows = 0;
  for (; next_sample_ < samples_.count() && samples_[next_sample_].time == time; ++next_sample_) {
    if (!request_.host_rows && !request_.task_rows) continue;
    window.stops.push_back({time, Stop::Kind::sample, window.samples.size()});
    window.samples.push_back(samples_[next_sample_]);
    std::int64_t task_rows = 0;
    if (request_.task_rows) {
      const ServiceCounts counts = request_.schedule.counts_before(time);
      task_rows = counts.tasks_total - std::exchange(finished_tasks_, counts.tasks_completed + counts.tasks_terminated);
    }
    rows += std::max(rows_per_sample_, static_cast<std::size_t>(task_rows));
  }
  return rows;
}

void Windows::add_breakpoints_before(Millis time, Window& window) {
  const std::vector<Millis>& times = request_.more_breakpoints;
  for (; next_added_breakpoint_ < times.size() && times[next_added_breakpoint_] < time; ++next_added_breakpoint_) {
    if (times[next_added_breakpoint_] > reached_) window.breakpoints.push_back(times[next_added_breakpoint_]);
  }
}

bool Windows::next(Window& window) {
  if (reached_ > end_) return false;
  window = {};
  const std::size_t most_rows = rows_per_window(request_.topology.host_count());
  // Added breakpoints are not counted, so that they leave the batches of the tables, and with them their bytes, alone.
  for (std::size_t rows = 0, count = 0; rows < most_rows && count < breakpoints_per_window; ++count) {
    const Millis bin_end = next_multiple(reached_, request_.bin_width);
    // The peak power of the run's last quarter hour is metered too, wherever that begins.
    const Millis last_quarter = reached_ < end_ - quarter_hour ? end_ - quarter_hour : never;
    const Millis next = std::min({next_multiple(reached_, quarter_hour), last_quarter, samples_[next_sample_].time,
                                  trace_rows_[next_trace_row_], bin_end});
    add_breakpoints_before(next, window);
    reached_ = next;
    window.breakpoints.push_back(reached_);
    if (reached_ == trace_rows_[next_trace_row_]) {
      ++next_trace_row_;
      if (request_.wants_task_footprints) window.stops.push_back({reached_, Stop::Kind::trace_row, 0});
    }
    if (bin_end < never && (reached_ == bin_end || (reached_ == end_ && end_ > Millis{0}))) {
      const auto bin = static_cast<std::size_t>(bin_end / request_.bin_width) - 1;
      window.stops.push_back({reached_, Stop::Kind::bin_end, bin});
    }
    rows += add_samples_at(reached_, window);
    if (reached_ == end_) {
      window.breakpoints.push_back(reached_ += one_ms);
      break;
    }
  }
  return true;
}

}  // namespace rackcast

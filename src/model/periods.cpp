#include "model/periods.hpp"

#include <algorithm>
#include <chrono>
#include <ranges>

#include "base/error.hpp"
#include "base/text.hpp"

namespace rackcast {
namespace {

constexpr long long most_periods = 100'000;

std::chrono::sys_days first_day_of_period(Period period, std::chrono::sys_days day) {
  if (period == Period::day) return day;
  if (period == Period::week) return day - (std::chrono::weekday(day) - std::chrono::Monday);
  const std::chrono::year_month_day date(day);
  return date.year() / date.month() / 1;
}

std::chrono::sys_days first_day_of_next_period(Period period, std::chrono::sys_days first_day) {
  if (period == Period::month) return std::chrono::year_month_day(first_day) + std::chrono::months(1);
  return first_day + std::chrono::days(period == Period::week ? 7 : 1);
}

}  // namespace

std::vector<Millis> period_starts(Period period, Millis time_zero, Millis end) {
  std::vector<Millis> starts;
  for (auto day = first_day_of_period(period, std::chrono::sys_days(std::chrono::floor<std::chrono::days>(time_zero)));
       day.time_since_epoch() <= time_zero + end; day = first_day_of_next_period(period, day)) {
    if (std::ssize(starts) == most_periods) {
      throw InputError(fmt("period: the run lasts {} days, which is more than {} periods; choose a longer period",
                           with_thousands(end / one_day), with_thousands(most_periods)));
    }
    starts.push_back(day.time_since_epoch() - time_zero);
  }
  return starts;
}

Millis complete_from(const TaskSet& tasks) {
  if (tasks.tasks.empty() || !tasks.tasks.front().recorded_wait) return Millis{0};
  // The copies that a demand adds have no recorded wait, so they do not move the result.
  auto logged = tasks.tasks | std::views::filter([](const Task& task) { return task.recorded_wait.has_value(); });
  auto first = logged.begin();
  double earlier = 0;
  for (Millis first_end = never; first != logged.end(); ++first, ++earlier) {
    const Millis start = later_by(first->submission, first->recorded_wait.value_or(Millis{0}));
    first_end = std::min(first_end, later_by(start, first->profile.length()));
    if (first->submission >= first_end) break;
  }
  if (first == logged.end() || first->submission < one_hour) return Millis{0};

  // Every log has some submissions before its first end. They are stragglers only if they are under half of what the
  // later rate would give, and if the numbers are too large for that to be chance.
  const auto later = static_cast<double>(std::ranges::distance(first, logged.end()));
  const Millis later_span = std::max(logged.back().submission - first->submission, one_ms);
  const double expected = later * in_ms(first->submission) / in_ms(later_span);
  return later >= 100 && expected >= 20 && earlier < expected / 2 ? first->submission : Millis{0};
}

std::optional<YearlyWindow> yearly_window_of(const TaskSet& tasks) {
  if (tasks.tasks.empty()) return std::nullopt;
  const YearlyWindow window{complete_from(tasks), tasks.tasks.back().submission};
  return window.length() >= one_day ? std::optional(window) : std::nullopt;
}

}  // namespace rackcast

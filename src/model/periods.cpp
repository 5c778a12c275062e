#include "model/periods.hpp"

#include <chrono>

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

std::optional<Millis> yearly_window_of(const TaskSet& tasks) {
  if (tasks.tasks.empty() || tasks.tasks.back().submission < one_day) return std::nullopt;
  return tasks.tasks.back().submission;
}

}  // namespace rackcast

#include "climate/forecast/limit_settings.hpp"

#include <algorithm>
#include <chrono>
#include <cmath>
#include <string>
#include <vector>

#include "base/text.hpp"
#include "climate/workflow/words.hpp"

namespace rackcast {

Millis RetryDelay::after(std::int64_t failures) const {
  if (growth == Growth::none || first == Millis{0}) return first;
  const auto count = static_cast<double>(failures);
  return millis_or_never(in_ms(first) * (growth == Growth::linear ? count : std::pow(10.0, count - 1)));
}

std::optional<Millis> read_wallclock(const Setting& setting) {
  const std::optional<std::string> text = setting.text();
  if (!text) return std::nullopt;
  const std::vector<std::string_view> parts = split(*text, ':');
  constexpr std::int64_t most_hours_or_minutes = 100'000;
  const auto is_number = [](std::string_view part) {
    return digits_as_integer(part).value_or(INT64_MAX) <= most_hours_or_minutes;
  };
  if (parts.size() < 2 || parts.size() > 3 || !std::ranges::all_of(parts, is_number)) {
    setting.refuse("it must be hours and minutes, as in 02:30");
  }
  const Millis limit = *digits_as_integer(parts[0]) * one_hour + *digits_as_integer(parts[1]) * 60 * one_second;
  if (limit == Millis{0}) setting.refuse("it must be at least 00:01");
  return limit;
}

std::string wallclock_text(Millis time) {
  const std::int64_t minutes = std::chrono::ceil<std::chrono::minutes>(std::min(time, 100 * one_year)).count();
  return fmt("{:02}:{:02}", minutes / 60, minutes % 60);
}

std::int64_t read_job_limit(const Setting& setting) {
  const std::int64_t limit = setting.integer(INT32_MIN).value_or(-1);
  if (limit == 0) setting.refuse("then no job could be submitted; a negative number means no limit");
  return limit < 0 ? no_job_limit : limit;
}

std::optional<std::int64_t> read_retrials(const Setting& setting) {
  constexpr std::int64_t most_retrials = 1000;
  return setting.integer(0, most_retrials);
}

RetryDelay read_retry_delay(const Setting& setting) {
  const std::string text = setting.text().value_or("-1");
  if (text == "-1") return {};
  RetryDelay delay;
  if (text.starts_with('+')) delay.growth = RetryDelay::Growth::linear;
  if (text.starts_with('*')) delay.growth = RetryDelay::Growth::tenfold;
  const auto seconds =
      digits_as_integer(std::string_view(text).substr(delay.growth == RetryDelay::Growth::none ? 0 : 1));
  if (!seconds || *seconds > INT32_MAX) setting.refuse("it must be seconds, as in 30, +30 or *30");
  delay.first = *seconds * one_second;
  return delay;
}

void refuse_as_unmodelled(const Setting& setting) { setting.refuse("a forecast does not support that"); }

}  // namespace rackcast

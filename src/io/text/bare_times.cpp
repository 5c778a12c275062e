#include "io/text/bare_times.hpp"

#include <algorithm>
#include <cmath>
#include <cstdint>

#include "io/text/typed_time.hpp"

namespace rackcast {
namespace {

bool is_joined_date(double number) {
  if (number < 1970e4 || number >= 2100e10 || number != std::floor(number)) return false;
  auto digits = static_cast<std::int64_t>(number);
  // Seconds, minutes and hours are taken off the end until the eight digits of the day are left.
  for (; digits >= 100'000'000; digits /= 100) {
    if (digits % 100 >= (digits < 10'000'000'000 ? 24 : 60)) return false;
  }
  const auto day = static_cast<int>(digits);
  return day >= 1970'0000 && day < 2100'0000 && start_of_day(day / 10'000, day / 100 % 100, day % 100);
}

}  // namespace

bool look_like_spreadsheet_days(std::span<const double> numbers) {
  constexpr double day_of_1970 = 25'569;
  constexpr double day_of_2100 = 73'051;
  constexpr double days_in_ten_years = 3'653;
  if (numbers.empty()) return false;
  const auto [first, last] = std::ranges::minmax(numbers);
  if (first < day_of_1970 || last > day_of_2100) return false;
  // These are also the milliseconds of a trace's first minute. Those are round, as 60000 is, or lie far apart.
  const bool are_round = std::ranges::all_of(numbers, [](double number) { return std::fmod(number, 500) == 0; });
  return !are_round && last - first < days_in_ten_years;
}

bool look_like_joined_dates(std::span<const double> numbers) {
  return !numbers.empty() && std::ranges::all_of(numbers, is_joined_date);
}

std::optional<std::string_view> likelier_than_milliseconds(std::span<const double> numbers) {
  if (numbers.empty()) return std::nullopt;
  if (look_like_spreadsheet_days(numbers)) return "a spreadsheet's count of days";
  const auto [first, last] = std::ranges::minmax(numbers);
  // Times that count from the start of a trace begin near 0. As seconds, these are the years 1989 to 2096.
  if (first > 6e8 && last < 4e9) return "seconds since 1970";
  if (look_like_joined_dates(numbers)) return "a date without its marks";
  return std::nullopt;
}

}  // namespace rackcast

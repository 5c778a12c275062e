#include <algorithm>
#include <array>

#include "base/text.hpp"
#include "climate/workflow/calendar.hpp"
#include "climate/workflow/placeholders.hpp"
#include "fuzz/checks.hpp"
#include "fuzz/targets.hpp"
#include "io/text/typed_time.hpp"

namespace rackcast::testing {
namespace {

void check_instant(Millis instant) {
  invariant(is_in_years_1_to_9999(instant), "a time lies in the years 1 to 9999");
  const std::string written = iso_instant(instant);
  invariant(parse_typed_time(written) == instant, "a time survives being written");
  std::string digits = written.substr(0, 19);
  std::erase_if(digits, [](char letter) { return letter < '0' || letter > '9'; });
  invariant(digits == digits_by_libc(round_down(instant, one_second) / one_second), "a time is written as its date");
}

void check_written_time(std::string_view text) {
  const std::optional<Millis> plain = parse_typed_time(text);
  for (const DateOrder order : {DateOrder::day_first, DateOrder::month_first}) {
    const std::optional<Millis> time = parse_typed_time(text, order);
    invariant(!plain || time == plain, "an order matters only to a date that needs one");
    invariant(parse_typed_time(to_upper(text), order) == time, "letter case makes no difference to a date");
    if (time) check_instant(*time);
  }
  if (const std::optional<Millis> alone = parse_unambiguous_time(text)) check_instant(*alone);
  invariant(!plain || parse_unambiguous_time(text) == plain, "an experiment takes every date that a table takes");
}

void check_start_dates(std::string_view text) {
  if (const auto date = parse_start_date(text)) {
    invariant(format_start_date(*date, text.size()) == text, "a start date survives being written");
    invariant(digits_by_libc(date->time_since_epoch().count()).starts_with(text), "a start date is its digits");
  }
  YamlNode root;
  root.entry("EXPERIMENT").entry("DATELIST") =
      YamlNode(std::string(text), {std::make_shared<const std::string>("a.yml")});
  // A range is written out before it is read, and a long one takes a second.
  for (const std::string_view after_dash : split(text.substr(std::min(text.find('-'), text.size())), '-')) {
    if (std::min(after_dash.find_first_not_of("0123456789"), after_dash.size()) > 3) return;
  }
  allow_refusal("a.yml", [&] {
    Substitution substitution;
    std::vector<std::chrono::sys_seconds> dates = read_start_dates(Configuration(std::move(root), substitution));
    std::ranges::sort(dates);
    invariant(std::ranges::adjacent_find(dates) == dates.end(), "no start date is repeated");
  });
}

// The other way round: a time that the input picks is read back from each spelling.
void check_spellings(SplitMix64 draw) {
  constexpr std::array<const char*, 6> patterns{"%Y-%m-%dT%H:%M:%S",  "%Y/%m/%d %H:%M:%S",  "%d %b %Y %I:%M:%S %p",
                                                "%B %d, %Y %H:%M:%S", "%d.%m.%Y, %H:%M:%S", "%d-%b-%Y %H:%M:%S"};
  const auto seconds = static_cast<std::int64_t>(draw() % 280'000'000'000) - 30'000'000'000;
  const auto ahead_min = static_cast<std::int64_t>(draw() % 1681) - 840;
  const std::tm local = calendar_by_libc(seconds + ahead_min * 60);
  std::array<char, 64> spelled{};
  invariant(std::strftime(spelled.data(), spelled.size(), patterns[draw() % patterns.size()], &local) > 0, "it fits");
  const std::string text = fmt("{}{}{:02}:{:02}", spelled.data(), ahead_min < 0 ? '-' : '+', std::abs(ahead_min) / 60,
                               std::abs(ahead_min) % 60);
  invariant(parse_typed_time(text, DateOrder::day_first) == seconds * one_second, "a spelled time is read back");
}

void check_dates(std::string_view text) {
  check_written_time(text);
  check_start_dates(text);
  check_spellings(draws_for(text));
}

}  // namespace

FuzzTarget dates_target() {
  return {"dates",
          check_dates,
          64,
          {"2025-03-12", "2024-02-29T17:35:17.25+01:00", "0001-01-01T00:00:00Z", "9999-12-31 23:59:59.999",
           "2025/3/12 5:35 PM", "12 Mar 2025 24:00", "March 12, 2025, 1:02:03 am GMT-0530", "03.04.2025 10:00 UTC",
           "199001011230", "1990[0101 0701] 20000[1-3]"},
          {"9999", "0001", "0000", "-02-29", "-12-31", "24:00", "23:59:60", ".9995", "+18:00", "-23:59", "Z", "UTC",
           "GMT", " pm", " AM", "sept", "february", "dec", "[01-12]"}};
}

}  // namespace rackcast::testing

#include "traces/market_clock.hpp"

#include <array>
#include <chrono>
#include <string_view>

#include "base/text.hpp"
#include "io/text/typed_time.hpp"

namespace rackcast {
namespace {

struct MarketZone {
  std::string_view name;
  int hours_ahead;
};

constexpr auto market_zones =
    std::to_array<MarketZone>({{"UTC", 0}, {"WET", 0}, {"WEST", 1}, {"CET", 1}, {"CEST", 2}, {"EET", 2}, {"EEST", 3}});

// The first zone in the brackets of "MTU (CET/CEST)" or "26/10/2025 02:00:00 (CEST)". Null if there is none.
const MarketZone* zone_in_brackets(std::string_view text) {
  const std::size_t bracket = text.find('(');
  if (bracket == std::string_view::npos) return nullptr;
  text.remove_prefix(bracket + 1);
  for (const MarketZone& zone : market_zones) {
    if (equal_ignoring_case(text.substr(0, text.find_first_of("/)")), zone.name)) return &zone;
  }
  return nullptr;
}

bool is_european_summer(Millis since_1970) {
  const std::chrono::sys_days day{std::chrono::floor<std::chrono::days>(since_1970)};
  const std::chrono::year year = std::chrono::year_month_day(day).year();
  const auto change_in = [&](std::chrono::month month) {
    return std::chrono::sys_days{year / month / std::chrono::Sunday[std::chrono::last]}.time_since_epoch() + one_hour;
  };
  return since_1970 >= change_in(std::chrono::March) && since_1970 < change_in(std::chrono::October);
}

}  // namespace

MarketClock::MarketClock(const TypedTable& table, std::size_t column) : table_(table), column_(column) {
  const MarketZone* zone = zone_in_brackets(table.heading(column));
  invariant(zone != nullptr, "the heading of a market time unit names its zone");
  if (zone->name != "UTC") winter_offset_ = zone->hours_ahead * one_hour;
}

std::optional<Millis> MarketClock::start_of_period(std::size_t row) {
  const std::string_view period = table_.text(row, column_);
  const std::string_view start = period.substr(0, period.find(" - "));
  const std::optional<Millis> local = parse_typed_time(trim(start.substr(0, start.find('('))), DateOrder::day_first);
  const MarketZone* marked = zone_in_brackets(start);
  // Without its end the cell was edited, and may be neither day first nor local any more.
  if (!local || start == period || (start.contains('(') && marked == nullptr)) {
    table_.refuse(row, column_, "it must be a period such as 15.01.2024 00:00 - 15.01.2024 01:00");
  }
  if (marked != nullptr) return *local - marked->hours_ahead * one_hour;
  if (!winter_offset_) return local;
  const Millis in_winter = *local - *winter_offset_;
  const Millis in_summer = in_winter - one_hour;
  const bool may_be_winter = !is_european_summer(in_winter);
  if (!is_european_summer(in_summer)) return may_be_winter ? std::optional(in_winter) : std::nullopt;
  if (!may_be_winter) return in_summer;
  if (awaiting_repeat_.erase(*local) > 0) return in_winter;
  awaiting_repeat_.insert(*local);
  return in_summer;
}

}  // namespace rackcast

#include "io/text/quantity.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <span>

#include "base/text.hpp"

namespace rackcast {
namespace {

// Scaling in more bits than a double has makes "2.1 GHz" exactly 2100 MHz.
using Wide = long double;

struct Scale {
  std::string_view names;  // The names are in lower case, with blanks between them.
  Wide factor;
};

constexpr auto decimal_prefixes = std::to_array<Scale>({{"k kilo", 1e3L}, {"m mega", 1e6L}, {"g giga", 1e9L}});
constexpr auto size_prefixes = std::to_array<Scale>({{"k kilo", 1e3L},
                                                     {"m mega", 1e6L},
                                                     {"g giga", 1e9L},
                                                     {"t tera", 1e12L},
                                                     {"ki kibi", 0x1p10L},
                                                     {"mi mebi", 0x1p20L},
                                                     {"gi gibi", 0x1p30L},
                                                     {"ti tebi", 0x1p40L}});
constexpr auto frequency_units = std::to_array<Scale>({{"hz hertz", 1e-6L}});
constexpr auto power_units = std::to_array<Scale>({{"w watt watts", 1}});
constexpr auto size_units = std::to_array<Scale>({{"byte bytes", 0x1p-20L}, {"b bit bits", 0x1p-23L}});
constexpr auto energy_units = std::to_array<Scale>({{"j joule joules", 1 / 3.6e6L}, {"wh", 1e-3L}});
constexpr auto time_units = std::to_array<Scale>({{"ns nanos nanosec nanosecond", 1e-6L},
                                                  {"micros microsec microsecond", 1e-3L},
                                                  {"ms millis millisec millisecond", 1},
                                                  {"s sec second", 1e3L},
                                                  {"m min minute", 6e4L},
                                                  {"h hour", 3.6e6L},
                                                  {"d day", 8.64e7L}});

std::optional<Wide> factor_named(std::string_view name, std::span<const Scale> scales) {
  for (const Scale& scale : scales) {
    if (std::ranges::contains(split(scale.names, ' '), name)) return scale.factor;
  }
  return std::nullopt;
}

std::optional<Wide> prefixed_factor(std::string_view unit, std::span<const Scale> prefixes,
                                    std::span<const Scale> units) {
  for (std::size_t length = 0; length < unit.size() && length <= 4; ++length) {
    const std::optional<Wide> prefix = length == 0 ? 1 : factor_named(unit.substr(0, length), prefixes);
    const std::optional<Wide> rest = prefix ? factor_named(unit.substr(length), units) : std::nullopt;
    if (rest) return *prefix * *rest;
  }
  return std::nullopt;
}

std::optional<Wide> size_factor(std::string_view unit) {
  return prefixed_factor(to_lower(unit) + (unit.ends_with('B') ? "yte" : ""), size_prefixes, size_units);
}

std::optional<Wide> rate_factor(std::string_view unit) {
  constexpr Wide kibibits_per_mib = 8192;
  const std::string lowered = to_lower(unit);
  for (const std::string_view ending : split("ps psec psecond pers persec persecond /s /sec /second", ' ')) {
    if (!lowered.ends_with(ending)) continue;
    if (const auto size = size_factor(unit.substr(0, unit.size() - ending.size()))) return *size * kibibits_per_mib;
  }
  return std::nullopt;
}

std::optional<Wide> unit_factor(std::string_view unit, Quantity quantity) {
  const std::string lowered = to_lower(unit);
  switch (quantity) {
    case Quantity::frequency:
      return prefixed_factor(lowered, decimal_prefixes, frequency_units);
    case Quantity::power:
      return prefixed_factor(lowered, decimal_prefixes, power_units);
    case Quantity::energy:
      return prefixed_factor(lowered, decimal_prefixes, energy_units);
    case Quantity::size:
      return size_factor(unit);
    case Quantity::rate:
      return rate_factor(unit);
    case Quantity::time:
      break;
  }
  const std::optional<Wide> singular = factor_named(lowered, time_units);
  if (singular || !lowered.ends_with('s')) return singular;
  return factor_named(lowered.substr(0, lowered.size() - 1), time_units);
}

bool take_letter(std::string_view& text, std::string_view any_of) {
  if (text.empty() || !any_of.contains(text.front())) return false;
  text.remove_prefix(1);
  return true;
}

std::optional<Wide> take_wide_number(std::string_view& text) {
  if (!text.starts_with("+-")) take_letter(text, "+");
  Wide number = 0;
  // Given a long double that starts as "inf" or "nan" do, libstdc++ reads on past the end of the text.
  const std::string_view digits = text.substr(0, text.find_first_not_of("0123456789.eE+-"));
  const auto [stop, error] = std::from_chars(digits.begin(), digits.end(), number);
  if (error != std::errc{} || !std::isfinite(number)) return std::nullopt;
  text.remove_prefix(static_cast<std::size_t>(stop - text.data()));
  return number;
}

// Reads what follows the P of an ISO 8601 duration. Months and years have no fixed length, so they are not read.
std::optional<Wide> iso_duration_ms(std::string_view text) {
  std::optional<Wide> total;
  const auto take_part = [&](std::string_view letters, Wide unit_ms) {
    std::string_view rest = text;
    const std::optional<Wide> count = take_wide_number(rest);
    if (!count || !take_letter(rest, letters)) return;
    total = total.value_or(0) + *count * unit_ms;
    text = rest;
  };
  take_part("Ww", 7 * 8.64e7L);
  take_part("Dd", 8.64e7L);
  if (text.size() > 1 && take_letter(text, "Tt")) {
    take_part("Hh", 3.6e6L);
    take_part("Mm", 6e4L);
    take_part("Ss", 1e3L);
  }
  return text.empty() ? total : std::nullopt;
}

// Takes a number and its unit from the front of the text. The unit ends where another number begins.
std::optional<Wide> take_amount(std::string_view& text, Quantity quantity) {
  const std::optional<Wide> number = take_wide_number(text);
  std::string unit(text.substr(0, text.find_first_of("0123456789.")));
  text.remove_prefix(unit.size());
  // Text from a word processor has no-break spaces.
  for (const std::string_view blank : {" ", "\t", "\u00A0", "\u202F"}) {
    for (std::size_t at = unit.find(blank); at != std::string::npos; at = unit.find(blank, at)) {
      unit.erase(at, blank.size());
    }
  }
  const std::optional<Wide> factor = number ? unit_factor(unit, quantity) : std::nullopt;
  return factor ? std::optional(*number * *factor) : std::nullopt;
}

std::optional<Wide> wide_quantity(std::string_view text, Quantity quantity) {
  if (quantity == Quantity::time && take_letter(text, "Pp")) return iso_duration_ms(text);
  // A time may have several parts, as in "1h30m", unless a minus sign leaves open which of them are negative.
  const bool may_have_parts = quantity == Quantity::time && !text.starts_with('-');
  std::optional<Wide> total = take_amount(text, quantity);
  while (total && may_have_parts && !text.empty()) {
    const std::optional<Wide> part = take_amount(text, quantity);
    total = part ? std::optional(*total + *part) : std::nullopt;
  }
  return text.empty() ? total : std::nullopt;
}

}  // namespace

std::optional<double> parse_quantity(std::string_view text, Quantity quantity) {
  constexpr std::size_t longest = 200;
  const std::optional<Wide> value = text.size() <= longest ? wide_quantity(trim(text), quantity) : std::nullopt;
  if (!value || std::abs(*value) > 1e300L) return std::nullopt;
  return static_cast<double>(*value);
}

}  // namespace rackcast

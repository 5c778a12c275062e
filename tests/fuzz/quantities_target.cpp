#include <algorithm>
#include <array>
#include <cmath>

#include "climate/forecast/request.hpp"
#include "config/schema/scalars.hpp"
#include "fuzz/checks.hpp"
#include "fuzz/targets.hpp"
#include "io/text/quantity.hpp"
#include "io/text/typed_number.hpp"
#include "traces/import/sacct_rows.hpp"

namespace rackcast::testing {
namespace {

struct KnownUnit {
  std::string_view name;
  Quantity quantity;
  double factor;
};

constexpr auto known_units = std::to_array<KnownUnit>({{"GHz", Quantity::frequency, 1000},
                                                       {"kHz", Quantity::frequency, 0.001},
                                                       {"W", Quantity::power, 1},
                                                       {"MW", Quantity::power, 1e6},
                                                       {"GiB", Quantity::size, 1024},
                                                       {"MB", Quantity::size, 1e6 / 1'048'576},
                                                       {"Gb", Quantity::size, 1e9 / 8 / 1'048'576},
                                                       {"GB/s", Quantity::rate, 8e9 / 1024},
                                                       {"Mbps", Quantity::rate, 1e6 / 1024},
                                                       {"kWh", Quantity::energy, 1},
                                                       {"MJ", Quantity::energy, 1 / 3.6},
                                                       {"ms", Quantity::time, 1},
                                                       {"min", Quantity::time, 60'000},
                                                       {"days", Quantity::time, 86'400'000}});

void check_units(std::string_view text) {
  int readings = 0;
  for (const Quantity quantity :
       {Quantity::frequency, Quantity::power, Quantity::size, Quantity::rate, Quantity::energy, Quantity::time}) {
    const std::optional<double> value = parse_quantity(text, quantity);
    if (!value) continue;
    invariant(++readings == 1, "a unit belongs to one quantity");
    invariant(std::isfinite(*value), "a quantity is finite");
    invariant(parse_quantity(fmt(" {}\t", text), quantity) == value, "blanks around a quantity make no difference");
    const bool tells_bits_from_bytes = quantity == Quantity::size || quantity == Quantity::rate;
    invariant(tells_bits_from_bytes || parse_quantity(to_upper(text), quantity) == value, "nor does letter case");
  }
  for (const KnownUnit& unit : known_units) {
    if (!text.ends_with(unit.name)) continue;
    std::string_view digits = text.substr(0, text.size() - unit.name.size());
    if (digits.ends_with(' ')) digits.remove_suffix(1);
    const std::optional<double> number = number_by_libc(digits);
    if (!number || !(std::abs(*number) > 1e-200 && std::abs(*number) < 1e200)) continue;
    const std::optional<double> value = parse_quantity(text, unit.quantity);
    invariant(value && is_close(*value, *number * unit.factor), "a quantity is its number times its unit");
  }
}

void check_time_span(std::string_view text) {
  const std::optional<Millis> span = parse_time_span(text);
  if (!span) return;
  invariant(*span >= Millis{0} && *span <= 100 * one_year, "a span is from 0 to 100 years");
  invariant(parse_time_span(fmt("{}ms", span->count())) == span, "a span survives being written");
}

void check_typed_number(std::string_view text) {
  std::string swapped(text);
  for (char& letter : swapped) letter = letter == '.' ? ',' : letter == ',' ? '.' : letter;
  const std::optional<double> number = parse_typed_number(text, DecimalMark::point);
  invariant(parse_typed_number(swapped, DecimalMark::comma) == number, "the two decimal marks have the same rules");
  if (!number) return;
  std::string plain = replaced_all(text, "\u2212", "-");
  std::erase_if(plain, [](unsigned char code) { return code == ',' || code == ' ' || code == '\'' || code > 127; });
  invariant(std::isfinite(*number) && number_by_libc(plain) == number, "a number is its digits without the grouping");
}

void check_slurm_amount(std::string_view text) {
  const std::optional<double> amount = parse_slurm_amount(text, 1024);
  if (!amount) return;
  double factor = 1;
  if (const std::size_t prefix = std::string_view("KMGTP").find(text.back()); prefix != std::string_view::npos) {
    factor = std::ldexp(1, 10 * static_cast<int>(prefix + 1));
    text.remove_suffix(1);
  }
  invariant(std::isfinite(*amount) && *amount >= 0, "an amount is finite and not negative");
  invariant(is_close(*amount, number_by_libc(text).value() * factor), "an amount is its number times its prefix");
}

void add_numeric_keys(const ObjectSchema& schema, std::vector<const Key*>& keys) {
  for (const Key& key : schema.keys) {
    if (is_numeric(key.kind)) keys.push_back(&key);
    if (key.schema != nullptr && key.schema != &schema) add_numeric_keys(*key.schema, keys);
  }
}

void check_as_setting(std::string_view text) {
  static std::vector<const Key*> keys;
  if (keys.empty()) add_numeric_keys(experiment_schema(), keys);
  SplitMix64 draw = draws_for(text);
  const Key& key = *keys[draw() % keys.size()];
  Warnings warnings;
  Findings findings(warnings, false);
  const Json setting = normalise_scalar(Json::of_text(std::string(text)), key, {}, draw() % 2 == 0, findings);
  invariant(is_refused(setting) == (findings.refusal_count() > 0), "a refused setting has a message");
  if (is_refused(setting)) return;
  const double number = setting.number().value();
  invariant(number >= key.bounds.least && number <= key.bounds.most, "a setting is within its bounds");
  const bool is_whole =
      key.kind == ValueKind::integer || key.kind == ValueKind::duration || key.kind == ValueKind::instant;
  invariant(!is_whole || setting.integer().has_value(), fmt("{} is a whole number of 64 bits", key.name));
}

void check_quantities(std::string_view text) {
  check_units(text);
  check_time_span(text);
  check_typed_number(text);
  check_slurm_amount(text);
  check_as_setting(text);
}

}  // namespace

FuzzTarget quantities_target() {
  return {"quantities",
          check_quantities,
          64,
          {"3.2 GHz", "1.5kW", "16 GiB", "512MB", "900 GB/s", "10Mbps", "40 kWh", "2e3 MJ", "5 min", "2 days",
           "P1DT2H3M4.5S", "1h30m", "-1,234.5e-2", "1 234 567", "40.59K", "12", "2024-03-01T12:00:00Z"},
          {"GHz",    "kHz",    "hertz",  "MW",     "watts", "GiB", "MB",    "Gb", "bytes", "kibi",
           "tera",   "GB/s",   "Mbps",   "persec", "kWh",   "MJ",  "joule", "ms", "min",   "days",
           "micros", "PT",     "e308",   "e-320",  "e4932", "inf", "nan",   "0x", ",000",  "9223372036854775808",
           "\u00A0", "\u202F", "\u2212", "\u2019"}};
}

}  // namespace rackcast::testing

#include "results/compare/amounts.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <string>

#include "base/text.hpp"
#include "base/units.hpp"
#include "io/json/json.hpp"
#include "io/text/quantity.hpp"

namespace rackcast {
namespace {

// A unit of a column, and how many of the quantity's own unit it has.
struct ColumnUnit {
  std::string_view name;
  Quantity quantity;
  double size;
};

constexpr auto column_units = std::to_array<ColumnUnit>({{"s", Quantity::time, 1000},
                                                         {"ms", Quantity::time, 1},
                                                         {"kWh", Quantity::energy, 1},
                                                         {"J", Quantity::energy, 1 / joules_per_kwh},
                                                         {"kW", Quantity::power, 1000},
                                                         {"W", Quantity::power, 1},
                                                         {"MHz", Quantity::frequency, 1},
                                                         {"MiB", Quantity::size, 1},
                                                         {"Kibit/s", Quantity::rate, 1}});

// The units that no input file has: a number with `symbol` is that number, times 10 to the `power`, of `unit`.
struct PlainUnit {
  std::string_view unit;
  std::string_view symbol;
  int power;
};

constexpr auto plain_units =
    std::to_array<PlainUnit>({{"kg", "kg", 0}, {"kg", "g", -3}, {"kg", "t", 3}, {"share", "%", -2}});

std::optional<double> number_before(std::string_view symbol, std::string_view text) {
  if (!text.ends_with(symbol)) return std::nullopt;
  return Json::of_text(std::string(trim(text.substr(0, text.size() - symbol.size())))).number();
}

}  // namespace

std::optional<double> amount_in(std::string_view text, std::string_view unit) {
  if (const std::optional<double> bare = number_before("", text)) return bare;
  if (const auto known = std::ranges::find(column_units, unit, &ColumnUnit::name); known != column_units.end()) {
    return parse_quantity(text, known->quantity).transform([&](double amount) { return amount / known->size; });
  }
  for (const PlainUnit& plain : plain_units) {
    const std::optional<double> number =
        unit.starts_with(plain.unit) ? number_before(plain.symbol, text) : std::nullopt;
    if (!number) continue;
    // Dividing by a whole number gives 0.07 for 7%, which multiplying by 0.01 does not.
    const double scale = std::pow(10, std::abs(plain.power));
    const double amount = plain.power < 0 ? *number / scale : *number * scale;
    return std::isfinite(amount) ? std::optional(amount) : std::nullopt;
  }
  return number_before(unit, text);
}

std::string_view without_quotes(std::string_view text) {
  const bool is_quoted = text.size() >= 2 && text.front() == text.back() && (text[0] == '"' || text[0] == '\'');
  return is_quoted ? text.substr(1, text.size() - 2) : text;
}

}  // namespace rackcast

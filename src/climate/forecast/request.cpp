#include "climate/forecast/request.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <set>

#include "base/number_text.hpp"
#include "base/text.hpp"

namespace rackcast {

std::optional<Millis> parse_time_span(std::string_view text) {
  using Unit = std::pair<std::string_view, Millis>;
  constexpr std::array<Unit, 6> units{{{"ms", one_ms},
                                       {"s", one_second},
                                       {"m", 60 * one_second},
                                       {"min", 60 * one_second},
                                       {"h", one_hour},
                                       {"d", one_day}}};
  constexpr std::string_view number_letters = "0123456789.";
  text = trim(text);
  if (text == "0") return Millis{0};
  double total_ms = 0;
  do {
    const std::size_t unit_at = std::min(text.find_first_not_of(number_letters), text.size());
    const std::size_t end = std::min(text.find_first_of(number_letters, unit_at), text.size());
    const std::optional<double> amount = whole_text_as_finite(text.substr(0, unit_at));
    const auto* const unit =
        std::ranges::find(units, to_lower(trim(text.substr(unit_at, end - unit_at))), &Unit::first);
    if (!amount || unit == units.end()) return std::nullopt;
    total_ms += *amount * in_ms(unit->second);
    text.remove_prefix(end);
  } while (!text.empty());
  if (total_ms > in_ms(100 * one_year)) return std::nullopt;
  return Millis{std::llround(total_ms)};
}

std::optional<VariedKey> parse_varied_key(std::string_view text) {
  const std::size_t equals = text.find('=');
  if (equals == std::string_view::npos || trim(text.substr(0, equals)).empty()) return std::nullopt;
  VariedKey varied{std::string(trim(text.substr(0, equals))), {""}};
  int open_brackets = 0;
  for (const char letter : text.substr(equals + 1)) {
    if (letter == '[' || letter == '{') ++open_brackets;
    if (letter == ']' || letter == '}') --open_brackets;
    if (letter == ',' && open_brackets <= 0) {
      varied.values.emplace_back();
    } else {
      varied.values.back() += letter;
    }
  }
  for (std::string& value : varied.values) value = std::string(trim(value));
  return varied;
}

std::vector<std::vector<Override>> combinations_of(const std::vector<VariedKey>& varied) {
  std::vector<std::vector<Override>> combinations(1);
  std::set<std::string> keys;
  for (const VariedKey& one : varied) {
    if (!keys.insert(to_upper(one.key)).second) {
      throw InputError(fmt("--set names {} twice; to compare values, separate them by commas", in_quotes(one.key)));
    }
    if (combinations.size() * one.values.size() > most_forecast_variants) {
      throw InputError(fmt("--set gives more than {}", count_of(most_forecast_variants, "variant")));
    }
    std::vector<std::vector<Override>> longer;
    for (const std::vector<Override>& earlier : combinations) {
      for (const std::string& value : one.values) longer.emplace_back(earlier).push_back({one.key, value});
    }
    combinations = std::move(longer);
  }
  return combinations;
}

}  // namespace rackcast

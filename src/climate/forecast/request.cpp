#include "climate/forecast/request.hpp"

#include <cmath>
#include <set>

#include "base/text.hpp"
#include "io/text/quantity.hpp"

namespace rackcast {

std::optional<Millis> parse_time_span(std::string_view text) {
  const std::optional<double> ms = trim(text) == "0" ? 0 : parse_quantity(text, Quantity::time);
  if (!ms || *ms < 0 || *ms > in_ms(100 * one_year)) return std::nullopt;
  return Millis{std::llround(*ms)};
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

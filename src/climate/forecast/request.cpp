#include "climate/forecast/request.hpp"

#include <algorithm>
#include <cmath>
#include <set>

#include "base/number_text.hpp"
#include "base/text.hpp"
#include "io/text/quantity.hpp"

namespace rackcast {

std::optional<Millis> parse_time_span(std::string_view text) {
  const std::optional<double> ms = trim(text) == "0" ? 0 : parse_quantity(text, Quantity::time);
  if (!ms || *ms < 0 || *ms > in_ms(100 * one_year)) return std::nullopt;
  return Millis{std::llround(*ms)};
}

std::optional<ChunkLength> parse_chunk_length(std::string_view text) {
  text = trim(text);
  const std::size_t digits = std::min(text.find_first_not_of("0123456789"), text.size());
  const std::int32_t size = whole_text_as<std::int32_t>(text.substr(0, digits)).value_or(0);
  std::string_view name = trim(text.substr(digits));
  if (name.ends_with('s') || name.ends_with('S')) name.remove_suffix(1);
  const std::optional<ChunkUnit> unit = chunk_unit_named(name);
  return size > 0 && unit ? std::optional(ChunkLength{size, *unit}) : std::nullopt;
}

std::optional<std::filesystem::path> experiment_folder_of(const ForecastRequest& request) {
  const std::filesystem::path& path = request.configuration;
  std::error_code absent;
  if (!std::filesystem::is_directory(path, absent)) return std::nullopt;
  return std::filesystem::equivalent(path, path / "../conf", absent) ? (path / "..").lexically_normal() : path;
}

Configuration read_as_submitted(const ForecastRequest& request, std::span<const Override> overrides, Warnings& warnings,
                                const std::stop_token& stop) {
  return read_configuration(request.configuration, warnings, overrides, stop)
      .as_submitted(request.metrics.sim_section, request.metrics.resources.processors_per_node, warnings);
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

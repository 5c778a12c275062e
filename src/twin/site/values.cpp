#include "twin/site/values.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "base/number_text.hpp"
#include "base/text.hpp"
#include "io/text/csv_records.hpp"

namespace rackcast {
namespace {

constexpr Millis one_minute = 60 * one_second;

std::optional<Millis> parse_slurm_time(std::string_view text) {
  constexpr std::array units{one_hour, one_minute, one_second};
  const std::size_t dash = text.find('-');
  const bool has_days = dash != std::string_view::npos;
  const std::optional<std::uint32_t> days = has_days ? whole_text_as<std::uint32_t>(text.substr(0, dash)) : 0;
  const std::vector<std::string_view> parts = split(has_days ? text.substr(dash + 1) : text, ':');
  if (!days || parts.size() > units.size()) return std::nullopt;
  Millis time = *days * one_day;
  // The first number counts hours only after days, or if seconds follow it as the third.
  std::size_t unit = has_days || parts.size() == units.size() ? 0 : 1;
  for (const std::string_view part : parts) {
    const auto count = whole_text_as<std::uint32_t>(part);
    if (!count) return std::nullopt;
    time += *count * units[unit++];
  }
  return time;
}

}  // namespace

void SlurmValue::refuse(std::string_view cause) const {
  throw InputError(place(), fmt("{} is {}; {}", key, text.empty() ? "empty" : in_quotes(text), cause));
}

bool SlurmValue::is(std::string_view word) const { return equal_ignoring_case(text, word); }

bool SlurmValue::is_unlimited() const { return is_any_word(text, {"INFINITE", "UNLIMITED", "NONE", "-1"}); }

bool SlurmValue::yes_or_no() const {
  if (is_any_word(text, {"YES", "TRUE", "UP", "1"})) return true;
  if (!is_any_word(text, {"NO", "FALSE", "DOWN", "0"})) refuse("it must be YES or NO");
  return false;
}

std::int64_t SlurmValue::integer(std::int64_t least, std::int64_t most) const {
  // A data frame saves a column with empty cells as 1.0, 2.0 and so on.
  const std::optional<double> number = whole_text_as_finite(text);
  if (!number || *number != std::floor(*number) || *number < static_cast<double>(least) ||
      *number > static_cast<double>(most)) {
    refuse(fmt("it must be a whole number from {} to {}", least, with_thousands(most)));
  }
  return static_cast<std::int64_t>(*number);
}

std::optional<Millis> SlurmValue::time() const {
  if (is_unlimited()) return std::nullopt;
  const std::optional<Millis> time = parse_slurm_time(text);
  if (!time) refuse("it must be minutes, or a time such as 12:00:00 or 7-0");
  if (*time > 1000 * one_year) refuse("it must be at most 1,000 years");
  return round_up(*time, one_minute);
}

std::vector<SlurmValue> SlurmValue::parts() const {
  std::vector<SlurmValue> found;
  for (const std::string_view part : split(text, ',')) {
    if (trim(part).empty()) continue;
    const std::size_t equals = part.find('=');
    const std::string_view value = equals == std::string_view::npos ? "" : part.substr(equals + 1);
    found.push_back({std::string(trim(part.substr(0, equals))), std::string(trim(value)), origin});
  }
  return found;
}

std::optional<std::string_view> amount_key_of(std::string_view resource) {
  if (equal_ignoring_case(resource, "gres/gpu")) return "gpu";
  for (const std::string_view key : {"cpu", "mem", "node"}) {
    if (equal_ignoring_case(resource, key)) return key;
  }
  return std::nullopt;
}

Json length_json(Millis length) {
  for (const auto& [unit, name] : {std::pair(one_day, "d"), std::pair(one_hour, "h"), std::pair(one_minute, "min")}) {
    if (length >= unit && length % unit == Millis{0}) return Json::of_text(fmt("{} {}", length / unit, name));
  }
  return Json::of_text(fmt("{} s", in_seconds(length)));
}

Json texts_json(const std::vector<std::string>& texts) {
  std::vector<Json> items;
  items.reserve(texts.size());
  for (const std::string& text : texts) items.push_back(Json::of_text(text));
  return Json::of_list(std::move(items));
}

void NotModelled::add(const SlurmValue& setting) {
  // Only a file of nonsense has more names, and to search them all would take long.
  constexpr std::size_t most_names = 1000;
  const std::string& name = setting.key;
  const Place place = setting.place();
  if (!std::ranges::contains(names_, name)) {
    if (names_.size() == most_names) throw InputError(place, "more than 1,000 different settings are not modelled");
    names_.emplace_back(name);
  }
  settings_.push_back({.place = place, .message = fmt("{} is not modelled, and can change waits", in_quotes(name))});
}

void NotModelled::add_flags(const SlurmValue& list, std::initializer_list<std::string_view> flags) {
  for (const SlurmValue& part : list.parts()) {
    if (is_any_word(part.key, flags)) add(part);
  }
}

void NotModelled::report(bool is_strict, Warnings& warnings) const {
  Problems problems;
  for (const Diagnostic& setting : settings_) {
    if (is_strict) {
      problems.add(setting.place, setting.message + "; --strict refuses it");
    } else {
      warnings.add(setting);
    }
  }
  problems.throw_if_any();
}

}  // namespace rackcast

#include "cli/command.hpp"

#include <algorithm>

#include "base/number_text.hpp"
#include "base/text.hpp"

namespace rackcast::cli {

OptionValue Option::value_kind() const {
  constexpr auto files = std::to_array<std::string_view>({"FILE", "PATH", "CONF", "EXPERIMENT", "INPUT"});
  const std::string_view value = placeholder();
  if (value.empty()) return OptionValue::none;
  if (!choices.empty()) return OptionValue::choice;
  if (value == "DIR" || value == "RESULTS") return OptionValue::folder;
  const bool has_extension = value.contains('.') && !value.ends_with('.');
  return has_extension || std::ranges::contains(files, value) ? OptionValue::file : OptionValue::text;
}

std::span<const std::string> Arguments::all(std::string_view name) const {
  const auto found = values_.find(name);
  return found == values_.end() ? std::span<const std::string>{} : found->second;
}

std::optional<std::string> Arguments::text(std::string_view name) const {
  const std::span<const std::string> values = all(name);
  if (values.empty()) return std::nullopt;
  return values.back();
}

std::optional<std::int64_t> Arguments::integer(std::string_view name, std::int64_t least, std::int64_t most) const {
  const std::optional<std::string> written = text(name);
  if (!written) return std::nullopt;
  const auto number = whole_text_as<std::int64_t>(*written);
  if (number && *number >= least && *number <= most) return number;
  std::string range;
  if (least != INT64_MIN)
    range = most == INT64_MAX ? fmt(" of at least {}", least) : fmt(" from {} to {}", least, most);
  throw UsageError(fmt("{} is {}; it must be a whole number{}", name, in_quotes(*written), range));
}

std::optional<double> Arguments::positive_number(std::string_view name) const {
  const std::optional<std::string> written = text(name);
  if (!written) return std::nullopt;
  const auto number = whole_text_as_finite(*written);
  if (number && *number > 0) return number;
  throw UsageError(fmt("{} is {}; it must be a number above 0", name, in_quotes(*written)));
}

std::optional<std::size_t> Arguments::choice(std::string_view name, std::span<const std::string_view> choices) const {
  const std::optional<std::string> written = text(name);
  if (!written) return std::nullopt;
  const auto found = std::ranges::find(choices, to_lower(*written));
  if (found != choices.end()) return static_cast<std::size_t>(found - choices.begin());
  throw UsageError(fmt("{} is {}; it must be {}{}", name, in_quotes(*written), one_of(choices),
                       did_you_mean(name_meant_by(*written, choices))));
}

std::string one_of(std::span<const std::string_view> choices) {
  if (choices.size() < 2) return join(choices, "");
  return fmt("{} or {}", join(choices.first(choices.size() - 1), ", "), choices.back());
}

std::optional<std::string_view> name_meant_by(std::string_view written, std::span<const std::string_view> names) {
  if (const auto nearest = nearest_spelling(written, names)) return nearest;
  const auto begins_alike = [&](std::string_view name) { return name.starts_with(written); };
  if (std::ranges::count_if(names, begins_alike) != 1) return std::nullopt;
  return *std::ranges::find_if(names, begins_alike);
}

}  // namespace rackcast::cli

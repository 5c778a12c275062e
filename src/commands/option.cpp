#include "commands/option.hpp"

#include <algorithm>

#include "base/number_text.hpp"
#include "base/text.hpp"

namespace rackcast {

void GivenValue::refuse(std::string_view expected) const {
  throw UsageError(fmt("{} is {}; it must be {}", option, in_quotes(text), expected));
}

void GivenValue::refuse_for(const InputError& cause) const {
  throw UsageError(fmt("{} is {}; {}", option, in_quotes(text), cause.diagnostics().front().message));
}

std::string GivenValue::filled(std::string_view expected) const {
  if (text.empty()) throw UsageError(fmt("{} is empty; it must be {}", option, expected));
  return std::string(text);
}

std::int64_t GivenValue::integer(std::int64_t least, std::int64_t most) const {
  const auto number = whole_text_as<std::int64_t>(text);
  if (number && *number >= least && *number <= most) return *number;
  if (least == INT64_MIN) refuse("a whole number");
  refuse(most == INT64_MAX ? fmt("a whole number of at least {}", least)
                           : fmt("a whole number from {} to {}", least, most));
}

double GivenValue::positive_number() const {
  const auto number = whole_text_as_finite(text);
  if (!number || *number <= 0) refuse("a number above 0");
  return *number;
}

std::size_t GivenValue::choice(std::span<const std::string_view> choices) const {
  const auto found = std::ranges::find(choices, to_lower(text));
  if (found == choices.end()) refuse(either_of(choices) + did_you_mean(name_meant_by(text, choices)));
  return static_cast<std::size_t>(found - choices.begin());
}

Option not_in_python(Option option) {
  option.is_in_python = false;
  return option;
}

OptionReader as_flag(bool& target, bool value_if_given) {
  return as_parsed(target, [=](const GivenValue&) { return value_if_given; }, OptionKind::flag);
}

std::string either_of(std::span<const std::string_view> choices) {
  if (choices.size() < 2) return join(choices, "");
  return fmt("{} or {}", join(choices.first(choices.size() - 1), ", "), choices.back());
}

std::optional<std::string_view> name_meant_by(std::string_view written, std::span<const std::string_view> names) {
  if (const auto nearest = nearest_spelling(written, names)) return nearest;
  const auto begins_alike = [&](std::string_view name) { return name.starts_with(written); };
  if (std::ranges::count_if(names, begins_alike) != 1) return std::nullopt;
  return *std::ranges::find_if(names, begins_alike);
}

}  // namespace rackcast

#include "climate/workflow/setting.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "base/number_text.hpp"
#include "base/text.hpp"
#include "climate/workflow/placeholders.hpp"

namespace rackcast {
namespace {

std::optional<double> yaml_number(std::string_view text) {
  if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
  return whole_text_as_finite(text);
}

std::optional<std::int64_t> whole_number_within(std::string_view text, std::int64_t least, std::int64_t most) {
  constexpr double largest_exact = 9e15;
  const std::optional<double> number = yaml_number(text);
  if (!number || *number != std::floor(*number) || std::fabs(*number) > largest_exact) return std::nullopt;
  const auto whole = static_cast<std::int64_t>(*number);
  if (whole < least || whole > most) return std::nullopt;
  return whole;
}

}  // namespace

Setting Setting::below(const YamlNode* node, std::string key, std::string path) const {
  Setting child(*nearest_);
  child.node_ = node;
  if (node != nullptr) child.nearest_ = node;
  child.key_ = std::move(key);
  child.path_ = std::move(path);
  return child;
}

Setting Setting::operator[](std::string_view key) const {
  if (is_set() && !is_map()) refuse("it must be a map of keys and values");
  std::string upper = to_upper(key);
  // Every key below repeats the path, and messages show it.
  constexpr std::size_t longest_shown = 100;
  const bool is_odd =
      upper.size() > longest_shown || std::ranges::any_of(upper, [](unsigned char letter) { return letter < ' '; });
  std::string path = (path_.empty() ? "" : path_ + ".") + (is_odd ? in_quotes(upper) : upper);
  return below(exists() ? node_->find(key) : nullptr, std::move(upper), std::move(path));
}

std::optional<std::string> Setting::text() const {
  if (!is_set()) return std::nullopt;
  if (!is_text()) refuse("it must be a single value");
  if (node_->origin().is_cut) {
    refuse("a comma in braces ends it, and the rest is read as a key; put quotes around a value that holds a comma");
  }
  if (const auto placeholder = first_placeholder(node_->text())) {
    const std::string upper = to_upper(*placeholder);
    if (upper.starts_with("%CURRENT_")) {
      refuse(fmt("neither a job's section nor its platform gives {} a value here", in_quotes(*placeholder)));
    }
    if (upper.starts_with("%AS_ENV_")) refuse(fmt("the environment has no variable for {}", in_quotes(*placeholder)));
    refuse(fmt("the placeholder {} has no value, or refers to itself", in_quotes(*placeholder)));
  }
  const std::string_view trimmed = trim(node_->text());
  if (trimmed.empty()) return std::nullopt;
  return std::string(trimmed);
}

std::optional<std::int64_t> Setting::integer(std::int64_t least, std::int64_t most) const {
  const std::optional<std::string> value = text();
  if (!value) return std::nullopt;
  if (const auto whole = whole_number_within(*value, least, most)) return whole;
  if (least <= INT32_MIN) refuse("it must be a whole number");
  refuse(fmt("it must be a whole number from {} to {}", with_thousands(least), with_thousands(most)));
}

std::optional<double> Setting::number() const {
  const std::optional<std::string> value = text();
  if (!value) return std::nullopt;
  if (const auto parsed = yaml_number(*value)) return parsed;
  refuse("it must be a number");
}

std::optional<bool> Setting::flag() const {
  constexpr std::array<std::string_view, 2> spellings{"false", "true"};
  return choice(spellings).transform([](std::size_t position) { return position == 1; });
}

bool Setting::is_true() const { return equal_ignoring_case(text().value_or(""), "true"); }

std::optional<std::size_t> Setting::choice(std::span<const std::string_view> choices) const {
  const std::optional<std::string> value = text();
  if (!value) return std::nullopt;
  for (std::size_t position = 0; position < choices.size(); ++position) {
    if (equal_ignoring_case(*value, choices[position])) return position;
  }
  refuse(fmt("it must be one of {}{}", join(choices, ", "), did_you_mean(*value, choices)));
}

std::vector<Setting> Setting::entries() const {
  if (!is_set()) return {};
  if (!is_map()) refuse("it must be a map of keys and values");
  std::vector<Setting> values;
  for (const std::string& key : node_->keys()) values.push_back((*this)[key]);
  return values;
}

std::vector<Setting> Setting::items() const {
  if (!is_set()) return {};
  if (!is_list()) return {*this};
  std::vector<Setting> values;
  for (const YamlNode& item : node_->items()) values.push_back(below(&item, key_, fmt("{}[{}]", path_, values.size())));
  return values;
}

std::vector<std::int64_t> Setting::counts() const {
  std::vector<std::int64_t> values;
  for (const Setting& item : items()) {
    const std::optional<std::string> value = item.text();
    if (!value) {
      if (is_list()) values.push_back(0);
      continue;
    }
    // A placeholder writes a list as text.
    const bool is_bracketed = value->starts_with('[') && value->ends_with(']');
    const std::string parts = is_bracketed ? value->substr(1, value->size() - 2) : *value;
    for (const std::string_view part : split(parts, is_bracketed ? ',' : ':')) {
      const auto count = whole_number_within(trim(part), 0, INT32_MAX);
      if (!count) item.refuse("it must be a whole number of at least 0, or several as in 1:144:288");
      values.push_back(*count);
    }
  }
  return values;
}

void Setting::refuse(std::string_view reason) const {
  throw InputError(place(), fmt("{} is {}; {}", path_.empty() ? "the configuration" : path_,
                                is_set()   ? in_quotes(written())
                                : exists() ? "empty"
                                           : "missing",
                                reason));
}

void Setting::refuse_key(std::string_view reason) const { throw InputError(place(), fmt("{}: {}", path_, reason)); }

}  // namespace rackcast

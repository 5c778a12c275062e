#include "climate/workflow/placeholders.hpp"

#include <algorithm>
#include <cstdlib>

#include "base/text.hpp"
#include "climate/workflow/words.hpp"

namespace rackcast {
namespace {

constexpr std::size_t longest_value_bytes = std::size_t{1} << 20U;
constexpr std::size_t largest_configuration_bytes = std::size_t{256} << 20U;
// A step is a few nanoseconds of work.
constexpr std::size_t most_substitution_steps = 400'000'000;

std::string_view path_in(std::string_view placeholder) {
  const std::size_t opening = placeholder.starts_with("%^") ? 2 : 1;
  return placeholder.substr(opening, placeholder.size() - opening - 1);
}

// Removes from `rest` all up to the end of `part`, which lies in it, and returns what came before `part`.
std::string_view skip_past(std::string_view& rest, std::string_view part) {
  const std::string_view before(rest.begin(), part.begin());
  rest.remove_prefix(before.size() + part.size());
  return before;
}

}  // namespace

std::optional<std::string_view> first_placeholder(std::string_view text) {
  std::size_t opening = text.find('%');
  while (opening != std::string_view::npos) {
    const std::size_t closing = text.find('%', opening + 1);
    if (closing == std::string_view::npos) break;
    const std::string_view candidate = text.substr(opening, closing - opening + 1);
    std::string_view path = path_in(candidate);
    if (path.ends_with("^^") || path.ends_with(",,")) path.remove_suffix(2);
    if (is_plain_word(path, "_.-")) return candidate;
    opening = closing;
  }
  return std::nullopt;
}

const YamlNode* value_at(const YamlNode& root, std::string_view path) {
  const YamlNode* node = &root;
  for (const std::string_view key : split(path, '.')) {
    node = node->find(key);
    if (node == nullptr) return nullptr;
  }
  return node->is(YamlNode::Kind::text) || node->is(YamlNode::Kind::list) ? node : nullptr;
}

const YamlNode* Substitution::source_of(std::string_view path, const YamlNode& root, Stage stage) {
  const auto configured = [&](std::string_view key) {
    const YamlNode* given = overriding_.keys().empty() ? nullptr : value_at(overriding_, key);
    return given != nullptr ? given : value_at(root, key);
  };
  const std::string name = to_upper(path);
  if (const char* variable = name.starts_with("AS_ENV_") ? std::getenv(name.c_str()) : nullptr) {
    return &environment_.try_emplace(name, std::string(variable), YamlNode::Origin{}).first->second;
  }
  if (const YamlNode* value = configured(path)) return value;
  // Any later file may still change the default platform, so `%HPCX%` waits for the last file.
  if (stage == Stage::after_a_merge || !name.starts_with("HPC")) return nullptr;
  const YamlNode* platform = configured("DEFAULT.HPCARCH");
  if (platform == nullptr || name == "HPCARCH") return platform;
  return configured(fmt("PLATFORMS.{}.{}", trim(platform->text()), name.substr(3)));
}

void Substitution::replace_all(YamlNode& node, const YamlNode& root, Stage stage) {
  const Lookup lookup = [&](std::string_view path) { return source_of(path, root, stage); };
  for (int round = 0; round < most_substitutions; ++round) {
    if (!replace_below(node, lookup, stage)) return;
  }
}

std::string Substitution::resolved(YamlNode value, const YamlNode& root) {
  replace_all(value, root, Stage::after_the_last_merge);
  return value.text();
}

void Substitution::spend_memory(std::size_t bytes, const YamlNode& cause) {
  throw_if_stopped(stop_);
  spent_bytes_ += bytes;
  if (spent_bytes_ > largest_configuration_bytes) {
    throw InputError(cause.place(), fmt("with aliases, placeholders and FOR written out, the configuration takes more "
                                        "than {} MiB",
                                        largest_configuration_bytes >> 20U));
  }
}

// Every merge of a file scans all values again, so the size of the configuration alone does not bound the time. A value
// with placeholders is copied, and each pair of percent signs costs a look-up.
void Substitution::count_scan(const YamlNode& value) {
  throw_if_stopped(stop_);
  const std::string& text = value.text();
  const auto signs = static_cast<std::size_t>(std::ranges::count(text, '%'));
  spent_steps_ += 8 + (signs == 0 ? text.size() / 16 : 4 * text.size() + 25 * signs);
  if (spent_steps_ > most_substitution_steps) {
    throw InputError(value.place(), fmt("the configuration has too many values and placeholders to resolve in {}",
                                        count_of(most_substitution_steps, "step")));
  }
}

bool Substitution::replace_below(YamlNode& node, const Lookup& lookup, Stage stage) {
  count_scan(node);
  bool has_changed = node.text().contains('%') && replace_in(node, lookup, stage);
  for (YamlNode& item : node.items()) has_changed = replace_below(item, lookup, stage) || has_changed;
  return has_changed;
}

bool Substitution::refers_to_itself(const YamlNode& value, const Lookup& lookup) {
  count_scan(value);
  std::string_view rest = value.text();
  while (const auto placeholder = first_placeholder(rest)) {
    skip_past(rest, *placeholder);
    if (lookup(path_in(*placeholder)) == &value) return true;
  }
  return false;
}

bool Substitution::replace_in(YamlNode& value, const Lookup& lookup, Stage stage) {
  YamlNode::Origin origin = value.origin();
  std::string result;
  std::string_view rest = value.text();
  while (const auto placeholder = first_placeholder(rest)) {
    result += skip_past(rest, *placeholder);
    const bool must_wait = placeholder->starts_with("%^") && stage == Stage::after_a_merge;
    const YamlNode* source = must_wait ? nullptr : lookup(path_in(*placeholder));
    if (source == nullptr || refers_to_itself(*source, lookup)) {
      result += *placeholder;
      continue;
    }
    const std::string replacement = source->written();
    spend_memory(replacement.size(), value);
    if (result.size() + replacement.size() > longest_value_bytes) {
      throw InputError(value.place(), fmt("with {} replaced, this value grows beyond {} MiB; placeholders may refer to "
                                          "each other in a circle",
                                          in_quotes(*placeholder), longest_value_bytes >> 20U));
    }
    result += replacement;
    used_.insert(spot_of(*source));
    origin.is_cut = origin.is_cut || source->origin().is_cut;
    origin.is_unquoted = source->origin().is_unquoted && *placeholder == value.text();
  }
  result += rest;
  if (result == value.text()) return false;
  value = YamlNode(std::move(result), std::move(origin));
  return true;
}

}  // namespace rackcast

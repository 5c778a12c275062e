#include "climate/workflow/placeholders.hpp"

#include "base/text.hpp"
#include "climate/workflow/words.hpp"

namespace rackcast {
namespace {

constexpr int most_substitutions = 25;
constexpr std::size_t longest_value_bytes = std::size_t{1} << 20U;
constexpr std::size_t largest_configuration_bytes = std::size_t{256} << 20U;
// A step is a few nanoseconds of work.
constexpr std::size_t most_substitution_steps = 400'000'000;
constexpr std::size_t steps_per_value = 8;
constexpr std::size_t steps_per_lookup = 50;

std::string_view path_in(std::string_view placeholder) {
  const std::size_t opening = placeholder.starts_with("%^") ? 2 : 1;
  return placeholder.substr(opening, placeholder.size() - opening - 1);
}

const YamlNode* value_at(const YamlNode& root, std::string_view path) {
  const YamlNode* node = &root;
  for (const std::string_view key : split(path, '.')) {
    node = node->find(key);
    if (node == nullptr) return nullptr;
  }
  return node->is(YamlNode::Kind::text) || node->is(YamlNode::Kind::list) ? node : nullptr;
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

void Substitution::apply(YamlNode& root, Stage stage) {
  for (int round = 0; round < most_substitutions; ++round) {
    if (!replace_below(root, root, stage)) return;
  }
}

std::string Substitution::resolved(const YamlNode& value, const YamlNode& root) {
  YamlNode copy = value;
  for (int round = 0; round < most_substitutions; ++round) {
    if (!replace_in(copy, root, Stage::after_the_last_merge)) break;
  }
  return copy.text();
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

void Substitution::spend_steps(std::size_t steps, const YamlNode& cause) {
  throw_if_stopped(stop_);
  spent_steps_ += steps;
  if (spent_steps_ > most_substitution_steps) {
    throw InputError(cause.place(), fmt("the configuration has too many values and placeholders to resolve in {}",
                                        count_of(most_substitution_steps, "step")));
  }
}

bool Substitution::replace_below(YamlNode& node, const YamlNode& root, Stage stage) {
  spend_steps(steps_per_value + node.text().size() / 16, node);
  bool has_changed = node.text().contains('%') && replace_in(node, root, stage);
  for (YamlNode& item : node.items()) has_changed = replace_below(item, root, stage) || has_changed;
  return has_changed;
}

bool Substitution::refers_to_itself(const YamlNode& value, const YamlNode& root) {
  std::string_view rest = value.text();
  while (const auto placeholder = first_placeholder(rest)) {
    spend_steps(steps_per_lookup + skip_past(rest, *placeholder).size() + 4 * placeholder->size(), value);
    if (value_at(root, path_in(*placeholder)) == &value) return true;
  }
  spend_steps(rest.size(), value);
  return false;
}

bool Substitution::replace_in(YamlNode& value, const YamlNode& root, Stage stage) {
  std::string result;
  std::string_view rest = value.text();
  spend_steps(4 * rest.size(), value);
  while (const auto placeholder = first_placeholder(rest)) {
    spend_steps(steps_per_lookup, value);
    result += skip_past(rest, *placeholder);
    const bool must_wait = placeholder->starts_with("%^") && stage == Stage::after_a_merge;
    const YamlNode* source = must_wait ? nullptr : value_at(root, path_in(*placeholder));
    if (source == nullptr || refers_to_itself(*source, root)) {
      result += *placeholder;
      continue;
    }
    const std::string replacement = source->written();
    spend_steps(steps_per_lookup + 4 * replacement.size(), value);
    spend_memory(replacement.size(), value);
    if (result.size() + replacement.size() > longest_value_bytes) {
      throw InputError(value.place(), fmt("with {} replaced, this value grows beyond {} MiB; placeholders may refer to "
                                          "each other in a circle",
                                          in_quotes(*placeholder), longest_value_bytes >> 20U));
    }
    result += replacement;
    used_paths_.insert(to_upper(path_in(*placeholder)));
  }
  result += rest;
  if (result == value.text()) return false;
  value = YamlNode(std::move(result), value.origin());
  return true;
}

}  // namespace rackcast

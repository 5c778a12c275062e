#include "cli/typing_errors.hpp"

#include <algorithm>
#include <vector>

#include "base/text.hpp"

namespace rackcast::cli {
namespace {

std::string with_two_dashes(std::string_view name) {
  return fmt("--{}", name.substr(std::min(name.find_first_not_of('-'), name.size())));
}

const Option* option_spelt(std::string_view name, const Command& command) {
  const auto found = std::ranges::find_if(
      command.options, [&](const Option& option) { return std::ranges::contains(split(option.names, ','), name); });
  return found == command.options.end() ? nullptr : &*found;
}

std::vector<std::string_view> long_names_of(const Command& command) {
  std::vector<std::string_view> names;
  for (const Option& option : command.options) {
    if (!option.is_by_position()) names.push_back(option.name());
  }
  names.emplace_back("--help");
  return names;
}

}  // namespace

void refuse_unknown_command(std::string_view word, std::span<const Command> commands) {
  std::vector<std::string_view> names;
  for (const Command& command : commands) names.push_back(command.name);
  if (word == "-h" || std::ranges::contains(program_options, word) || std::ranges::contains(names, word)) return;
  if (word.ends_with(".json") && !word.starts_with('-')) {
    throw UsageError(fmt("{0} is not a command; did you mean run {0}?", in_quotes(word)));
  }
  const std::string_view name = word.substr(0, word.find('='));
  auto meant = name_meant_by(name, names);
  if (!meant) meant = nearest_spelling(with_two_dashes(name), program_options);
  if (meant) throw UsageError(fmt("{} is not a command; did you mean {}?", in_quotes(name), *meant));
  if (word.empty() || word.starts_with('-')) throw UsageError(fmt("a command must come first: {}", join(names, ", ")));
  throw UsageError(fmt("{} is not a command; the commands are {}", in_quotes(word), join(names, ", ")));
}

void refuse_wrong_options(std::span<const std::string> words, const Command& command) {
  if (std::ranges::contains(words, "--help") || std::ranges::contains(words, "-h")) return;
  const std::vector<std::string_view> names = long_names_of(command);
  std::vector<const Option*> given;
  for (std::size_t index = 0; index < words.size() && words[index] != "--"; ++index) {
    const std::string_view word = words[index];
    const std::string_view name = word.substr(0, word.find('='));
    if (!name.starts_with('-')) continue;
    if (const Option* option = option_spelt(name, command)) {
      if (option->is_flag()) continue;
      if (!option->repeats() && std::ranges::contains(given, option)) {
        throw UsageError(fmt("{} is given twice; it takes one value", option->name()));
      }
      given.push_back(option);
      // The value is passed over, since it may itself begin with a dash.
      if (name == word && ++index == words.size())
        throw UsageError(fmt("{0} lacks its value: {0} {1}", name, option->value_name));
      continue;
    }
    const std::string long_name = with_two_dashes(name);
    // -p4 is -p with its value, but -output=x is not meant as -o.
    if (option_spelt(name.substr(0, 2), command) != nullptr && !std::ranges::contains(names, long_name)) continue;
    if (const auto meant = name_meant_by(long_name, names); meant && name.size() > 2) {
      throw UsageError(fmt("{} is not an option of {}; did you mean {}?", in_quotes(name), command.name, *meant));
    }
    // Anything else, such as -5, may be an argument by position.
    if (name.starts_with("--")) throw UsageError(fmt("{} is not an option of {}", in_quotes(name), command.name));
  }
}

}  // namespace rackcast::cli

#include <vector>

#include "base/text.hpp"
#include "cli/command.hpp"

namespace rackcast::cli {
namespace {

constexpr std::string_view zsh_frame = R"sh(#compdef rackcast
# Completion of rackcast for zsh, from `rackcast completion zsh`.

_rackcast() {{
  local -a commands=(
{}  )
  if ((CURRENT == 2)) && compset -P '--experiment-path='; then
    _files
  elif ((CURRENT == 2)) && [[ $PREFIX == -* ]]; then
    compadd -- {}
  elif ((CURRENT == 2)) || [[ $CURRENT == 3 && $words[2] == help ]]; then
    _describe command commands
  else
    shift words
    ((CURRENT--))
    [[ $words[1] != --experiment-path ]] || words[1]=run
    case $words[1] in
{}    esac
  fi
}}

# A file on fpath is the body of the function; one that is sourced has to register it.
if [[ $funcstack[1] == _rackcast ]]; then _rackcast "$@"; else compdef _rackcast rackcast; fi
)sh";

std::string zsh_word(std::string_view text) { return fmt("'{}'", join(split(text, '\''), R"('\'')")); }

// Escapes the characters that separate the parts of a specification for zsh's _arguments.
std::string zsh_escaped(std::string_view text) {
  std::string escaped;
  for (const char character : text) {
    if (std::string_view(R"([]:\)").contains(character)) escaped += '\\';
    escaped += character;
  }
  return escaped;
}

std::string zsh_action_for(const Option& option) {
  if (!option.reader.choices.empty()) return fmt("({})", join(option.reader.choices, " "));
  if (option.reader.kind == OptionKind::file) return "_files";
  return option.reader.kind == OptionKind::folder ? "_files -/" : " ";
}

std::vector<std::string> zsh_specifications_of(const Option& option) {
  const bool has_value = !option.is_flag();
  const std::string_view placeholder = option.is_by_position() ? option.names : option.value_name;
  const std::string value = has_value ? fmt(":{}:{}", zsh_escaped(placeholder), zsh_action_for(option)) : "";
  if (option.is_by_position()) return {option.repeats() ? "*" + value : value};
  const std::vector<std::string_view> names = split(option.names, ',');
  const std::string how_often = option.repeats() ? "*" : fmt("({})", join(names, " "));
  std::vector<std::string> specifications;
  specifications.reserve(names.size());
  for (const std::string_view name : names) {
    const std::string_view joint = name.starts_with("--") ? "=" : "+";
    specifications.push_back(
        fmt("{}{}{}[{}]{}", how_often, name, has_value ? joint : "", zsh_escaped(option.help), value));
  }
  return specifications;
}

std::string zsh_case_of(const Command& command) {
  std::string text = fmt("      {})\n        _arguments -S '--help[List the options]'", command.name);
  for (const Option& option : command.options) {
    for (const std::string& specification : zsh_specifications_of(option)) {
      text += " \\\n          " + zsh_word(specification);
    }
  }
  return text + " ;;\n";
}

}  // namespace

std::string zsh_completion(std::span<const Command> commands) {
  std::string descriptions;
  std::string cases;
  for (const Command& command : commands) {
    descriptions += fmt("    {}\n", zsh_word(fmt("{}:{}", command.name, command.summary)));
    cases += zsh_case_of(command);
  }
  return fmt(zsh_frame, descriptions, join(program_options, " "), cases);
}

}  // namespace rackcast::cli

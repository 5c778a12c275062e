#include "cli/parser.hpp"

#include <CLI/CLI.hpp>
#include <algorithm>

#include "base/text.hpp"
#include "base/version.hpp"

namespace rackcast::cli {
namespace {

bool may_precede_command(std::string_view word) {
  return word == "--strict" || word == "-strict" || word == "--legacy";
}

const Command* command_in(std::span<const std::string> words, std::span<const Command> commands) {
  const auto word = std::ranges::find_if_not(words, may_precede_command);
  const auto command = word == words.end() ? commands.end() : std::ranges::find(commands, *word, &Command::name);
  return command == commands.end() ? nullptr : &*command;
}

// OpenDC2 has no commands, only `--experiment-path FILE` and `-strict`; OpenDC3 takes two flags before its command.
void respell_opendc_forms(std::vector<std::string>& words, std::span<const Command> commands) {
  const bool has_command = command_in(words, commands) != nullptr;
  const auto options_end = [&] { return std::ranges::find(words, "--"); };
  std::replace(words.begin(), options_end(), std::string("-strict"), std::string("--strict"));
  constexpr std::string_view path_option = "--experiment-path";
  const auto path = std::find_if(words.begin(), options_end(), [&](const std::string& word) {
    return word == path_option || word.starts_with(fmt("{}=", path_option));
  });
  if (path != options_end()) {
    if (*path == path_option) {
      words.erase(path);
    } else {
      path->erase(0, path_option.size() + 1);
    }
    if (!has_command) words.insert(words.begin(), "run");
  }
  const auto command = std::ranges::find_if_not(words, may_precede_command);
  if (command != words.end()) std::rotate(words.begin(), command, command + 1);
}

void refuse_unknown_command(std::string_view word, std::span<const Command> commands) {
  std::vector<std::string_view> names;
  for (const Command& command : commands) names.push_back(command.name);
  if (word == "-h" || word == "--help" || word == "--version" || std::ranges::contains(names, word)) return;
  if (word.empty() || word.starts_with('-')) throw UsageError(fmt("a command must come first: {}", join(names, ", ")));
  if (word.ends_with(".json")) throw UsageError(fmt("{0} is not a command; did you mean run {0}?", in_quotes(word)));
  const auto nearest = nearest_spelling(word, names);
  throw UsageError(fmt("{} is not a command; {}", in_quotes(word),
                       nearest ? fmt("did you mean {}?", *nearest) : fmt("the commands are {}", join(names, ", "))));
}

void refuse_misspelt_option(std::span<const std::string> words, const Command& command) {
  std::vector<std::string_view> names;
  names.reserve(command.options.size());
  for (const Option& option : command.options) names.push_back(split(option.names, ',').back());
  for (const std::string_view word : words) {
    if (word == "--") return;
    const std::string_view name = word.substr(0, word.find('='));
    if (!name.starts_with("--") || std::ranges::contains(names, name)) continue;
    if (const auto nearest = nearest_spelling(name, names)) {
      throw UsageError(fmt("{} is not an option of {}; did you mean {}?", in_quotes(name), command.name, *nearest));
    }
  }
}

void declare(CLI::App& parser, const Option& option) {
  const std::string names(option.names);
  const std::string help(option.help);
  const bool by_position = !names.starts_with('-');
  if (!by_position && option.value_name.empty()) {
    // A flag counts by being there, so `--flag=false` would mean its opposite.
    parser.add_flag(names)->description(help)->disable_flag_override();
    return;
  }
  CLI::Option* declared = parser.add_option(names)->description(help)->type_name(std::string(option.value_name));
  declared->required(option.is_required);
  if (option.repeats && by_position) declared->expected(1, -1)->allow_extra_args();
  if (option.repeats) declared->take_all();
}

Arguments arguments_of(const CLI::App& parser, const Command& command) {
  Arguments::Values values;
  for (const Option& option : command.options) {
    const std::string name(split(option.names, ',').back());
    const CLI::Option* parsed = parser.get_option(name);
    if (parsed->count() > 0) values[name] = parsed->results();
  }
  return Arguments(std::move(values));
}

}  // namespace

std::variant<Invocation, std::string> parse_command_line(std::vector<std::string> words,
                                                         std::span<const Command> commands) {
  if (!words.empty() && words.front() == "help") {
    words.erase(words.begin());
    words.emplace_back("--help");
  }
  respell_opendc_forms(words, commands);
  refuse_unknown_command(words.empty() ? std::string_view() : words.front(), commands);
  CLI::App parser("What a workload costs in time, energy and carbon on a given cluster.", "rackcast");
  parser.set_version_flag("--version", fmt("rackcast {}", version()));
  parser.footer("rackcast --experiment-path FILE is the same as rackcast run FILE.");
  parser.require_subcommand(1);
  for (const Command& command : commands) {
    CLI::App* subparser = parser.add_subcommand(std::string(command.name), std::string(command.summary))->footer("");
    for (const Option& option : command.options) declare(*subparser, option);
  }
  try {
    parser.parse(std::vector(words.rbegin(), words.rend()));
  } catch (const CLI::CallForHelp&) {
    return parser.help();
  } catch (const CLI::CallForVersion&) {
    return parser.version() + "\n";
  } catch (const CLI::ParseError& error) {
    if (const Command* command = command_in(words, commands)) refuse_misspelt_option(words, *command);
    throw UsageError(error.what());
  }
  const CLI::App& chosen = *parser.get_subcommands().front();
  const Command& command = *std::ranges::find(commands, chosen.get_name(), &Command::name);
  return Invocation{&command, arguments_of(chosen, command)};
}

std::string help_command_for(std::span<const std::string> words, std::span<const Command> commands) {
  const Command* command = command_in(words, commands);
  return command == nullptr ? "rackcast --help" : fmt("rackcast {} --help", command->name);
}

}  // namespace rackcast::cli

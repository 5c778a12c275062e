#include "cli/parser.hpp"

#include <CLI/CLI.hpp>
#include <algorithm>

#include "base/text.hpp"
#include "base/version.hpp"
#include "cli/typing_errors.hpp"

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
  const auto path = std::find_if(words.begin(), options_end(), [&](const std::string& word) {
    return word == experiment_path_option || word.starts_with(fmt("{}=", experiment_path_option));
  });
  if (path != options_end()) {
    if (*path == experiment_path_option) {
      words.erase(path);
    } else {
      path->erase(0, experiment_path_option.size() + 1);
    }
    if (!has_command) words.insert(words.begin(), "run");
  }
  const auto command = std::ranges::find_if_not(words, may_precede_command);
  if (command != words.end()) std::rotate(words.begin(), command, command + 1);
}

void declare(CLI::App& parser, const Option& option) {
  const std::string names(option.names);
  std::string help(option.help);
  if (!option.reader.choices.empty()) help += ": " + either_of(option.reader.choices);
  if (option.repeats() && !option.is_by_position()) help += "; may repeat";
  if (option.is_flag()) {
    // A flag counts by being there, so `--flag=false` would mean its opposite.
    parser.add_flag(names)->description(help)->disable_flag_override();
    return;
  }
  CLI::Option* declared = parser.add_option(names)->description(help)->type_name(std::string(option.value_name));
  declared->required(option.occurs == Occurs::once || option.occurs == Occurs::at_least_once);
  if (option.repeats() && option.is_by_position()) declared->expected(1, -1)->allow_extra_args();
  if (option.repeats()) declared->take_all();
}

}  // namespace

std::variant<const Command*, std::string> parse_command_line(std::vector<std::string> words,
                                                             std::span<const Command> commands) {
  if (!words.empty() && words.front() == "help") {
    std::erase(words, "help");
    words.emplace_back("--help");
  }
  respell_opendc_forms(words, commands);
  refuse_unknown_command(words.empty() ? std::string_view() : words.front(), commands);
  if (const Command* command = command_in(words, commands)) refuse_wrong_options(std::span(words).subspan(1), *command);
  CLI::App parser("What a workload costs in time, energy and carbon on a given cluster.", "rackcast");
  parser.set_version_flag("--version", fmt("rackcast {}", version()));
  parser.footer(
      "rackcast COMMAND --help lists a command's options.\n"
      "rackcast --experiment-path FILE is the same as rackcast run FILE.");
  parser.require_subcommand(1);
  for (const Command& command : commands) {
    CLI::App* subparser = parser.add_subcommand(std::string(command.name), std::string(command.summary))->footer("");
    subparser->group(std::string(command.group));
    for (const Option& option : command.options) declare(*subparser, option);
  }
  try {
    parser.parse(std::vector(words.rbegin(), words.rend()));
  } catch (const CLI::CallForHelp&) {
    return parser.help();
  } catch (const CLI::CallForVersion&) {
    return parser.version() + "\n";
  } catch (const CLI::ParseError& error) {
    throw UsageError(error.what());
  }
  const CLI::App& chosen = *parser.get_subcommands().front();
  const Command& command = *std::ranges::find(commands, chosen.get_name(), &Command::name);
  for (const Option& option : command.options) {
    for (const std::string& word : chosen.get_option(std::string(option.name()))->results()) {
      option.reader.read({option.name(), word});
    }
  }
  return &command;
}

std::string help_command_for(std::span<const std::string> words, std::span<const Command> commands) {
  const Command* command = command_in(words, commands);
  return command == nullptr ? "rackcast --help" : fmt("rackcast {} --help", command->name);
}

}  // namespace rackcast::cli

#include "cli/parser.hpp"

#include <CLI/CLI.hpp>
#include <algorithm>

#include "base/text.hpp"
#include "base/version.hpp"

namespace rackcast::cli {
namespace {

// OpenDC2 has no commands, only `--experiment-path FILE` and `-strict`; OpenDC3 takes two flags before its command.
void respell_opendc_forms(std::vector<std::string>& words) {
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
    if (words.empty() || words.front() != "run") words.insert(words.begin(), "run");
  }
  const auto command = std::ranges::find_if(words, [](auto& word) { return word != "--strict" && word != "--legacy"; });
  if (command != words.end()) std::rotate(words.begin(), command, command + 1);
}

void refuse_unknown_command(const std::string& word, std::span<const Command> commands) {
  std::vector<std::string_view> names;
  for (const Command& command : commands) names.push_back(command.name);
  if (word.starts_with('-') || std::ranges::contains(names, word)) return;
  const auto nearest = nearest_spelling(word, names);
  throw UsageError(fmt("{} is not a command; {}", in_quotes(word),
                       nearest ? fmt("did you mean {}?", *nearest) : fmt("the commands are {}", join(names, ", "))));
}

void declare(CLI::App& parser, const Option& option) {
  const std::string names(option.names);
  const std::string help(option.help);
  const bool by_position = !names.starts_with('-');
  if (!by_position && option.value_name.empty()) {
    parser.add_flag(names)->description(help);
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
  respell_opendc_forms(words);
  if (!words.empty()) refuse_unknown_command(words.front(), commands);
  CLI::App parser("What a workload costs in time, energy and carbon on a given cluster.", "rackcast");
  parser.set_version_flag("--version", fmt("rackcast {}", version()));
  parser.footer("rackcast --experiment-path FILE is the same as rackcast run FILE.");
  parser.require_subcommand(1);
  for (const Command& command : commands) {
    CLI::App* subparser = parser.add_subcommand(std::string(command.name), std::string(command.summary))->footer("");
    for (const Option& option : command.options) declare(*subparser, option);
  }
  try {
    std::ranges::reverse(words);
    parser.parse(words);
  } catch (const CLI::CallForHelp&) {
    return parser.help();
  } catch (const CLI::CallForVersion&) {
    return parser.version() + "\n";
  } catch (const CLI::ParseError& error) {
    throw UsageError(error.what());
  }
  const CLI::App& chosen = *parser.get_subcommands().front();
  const Command& command = *std::ranges::find(commands, chosen.get_name(), &Command::name);
  return Invocation{&command, arguments_of(chosen, command)};
}

}  // namespace rackcast::cli

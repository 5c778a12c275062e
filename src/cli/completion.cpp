#include <array>

#include "cli/command.hpp"
#include "cli/completion_scripts.hpp"

namespace rackcast::cli {
namespace {

struct CompletionCommand {
  enum class Shell : std::uint8_t { bash, zsh };
  static constexpr auto shell_names = std::to_array<std::string_view>({"bash", "zsh"});
  std::optional<Shell> shell;

  [[nodiscard]] OptionTable options() {
    return {{"SHELL", "", "The shell", as_choice(shell, shell_names), Occurs::once}};
  }
};

int print_completion(const CompletionCommand& command, Console& console) {
  const auto script_of = command.shell == CompletionCommand::Shell::bash ? bash_completion : zsh_completion;
  console.print(script_of(all_commands()));
  return 0;
}

}  // namespace

Command completion_command() {
  return command_of("completion", "Print the script that completes these commands in a shell", print_completion);
}

}  // namespace rackcast::cli

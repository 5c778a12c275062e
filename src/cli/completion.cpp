#include <array>

#include "cli/command.hpp"
#include "cli/completion_scripts.hpp"
#include "cli/console.hpp"

namespace rackcast::cli {
namespace {

constexpr auto shell_names = std::to_array<std::string_view>({"bash", "zsh"});

int print_completion(const Arguments& arguments, Console& console) {
  const std::string_view shell = shell_names[*arguments.choice("SHELL", shell_names)];
  console.print(shell == "bash" ? bash_completion(all_commands()) : zsh_completion(all_commands()));
  return 0;
}

}  // namespace

Command completion_command() {
  return {.name = "completion",
          .summary = "Print the script that completes these commands in a shell",
          .options = {{"SHELL", "", "The shell", true, false, shell_names}},
          .run = print_completion};
}

}  // namespace rackcast::cli

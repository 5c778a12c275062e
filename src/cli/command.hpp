#pragma once

#include <array>

#include "cli/console.hpp"
#include "commands/option.hpp"

namespace rackcast::cli {

// A command as the program offers it. Its options fill a request, which `run` then carries out and prints.
struct Command {
  std::string_view name;
  std::string_view summary;
  OptionTable options;
  std::function<int(Console&)> run;  // Returns the exit status.
  std::string_view group = {};       // The job under which `--help` lists it.
};

// These options may stand in place of a command. The last is OpenDC2's way to say `run`.
inline constexpr std::string_view experiment_path_option = "--experiment-path";
inline constexpr auto program_options =
    std::to_array<std::string_view>({"--help", "--version", experiment_path_option});

// Every command, in the order of `--help`.
[[nodiscard]] std::vector<Command> all_commands();

// Scripts that complete commands, options and their values. They never start the program.
[[nodiscard]] std::string bash_completion(std::span<const Command> commands);
[[nodiscard]] std::string zsh_completion(std::span<const Command> commands);

}  // namespace rackcast::cli

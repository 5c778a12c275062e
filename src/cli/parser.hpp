#pragma once

#include <span>
#include <string>
#include <variant>
#include <vector>

#include "cli/command.hpp"

namespace rackcast::cli {

// Returns the command to run, whose options have been read, or the text to print for `--help` or `--version`.
// A wrong command line is a UsageError.
[[nodiscard]] std::variant<const Command*, std::string> parse_command_line(std::vector<std::string> words,
                                                                           std::span<const Command> commands);

// What to type for help with this command line.
[[nodiscard]] std::string help_command_for(std::span<const std::string> words, std::span<const Command> commands);

}  // namespace rackcast::cli

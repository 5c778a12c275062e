#pragma once

#include <span>
#include <string>

#include "cli/command.hpp"

namespace rackcast::cli {

// Scripts that complete commands, options and their values. They never start the program.
[[nodiscard]] std::string bash_completion(std::span<const Command> commands);
[[nodiscard]] std::string zsh_completion(std::span<const Command> commands);

}  // namespace rackcast::cli

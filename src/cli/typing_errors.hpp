#pragma once

#include <span>
#include <string>
#include <string_view>

#include "cli/command.hpp"

namespace rackcast::cli {

// Both functions throw a UsageError for a word that is wrong, and name what was probably meant.
void refuse_unknown_command(std::string_view word, std::span<const Command> commands);
// `words` are those after the command.
void refuse_wrong_options(std::span<const std::string> words, const Command& command);

}  // namespace rackcast::cli

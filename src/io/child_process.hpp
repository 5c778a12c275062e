#pragma once

#include <span>
#include <stop_token>
#include <string>
#include <string_view>
#include <vector>

namespace rackcast {

struct ChildOutcome {
  bool has_succeeded = false;
  std::string output;
  std::string errors;
};

// Runs a program from the PATH, without a shell or any input, and waits for its end. A stop ends the program.
// It gets our environment without `hidden_variables`. Refuses a program that cannot be started.
[[nodiscard]] ChildOutcome run_child(std::vector<std::string> words, std::span<const std::string_view> hidden_variables,
                                     const std::stop_token& stop);

}  // namespace rackcast

#pragma once

#include "commands/option.hpp"
#include "traces/import/import.hpp"

namespace rackcast {

struct ImportCommand {
  ImportRequest request;

  [[nodiscard]] OptionTable options();
  [[nodiscard]] ImportResult execute(const Reporter& reporter) const;
};

}  // namespace rackcast

#pragma once

#include "commands/shared_options.hpp"
#include "twin/twin.hpp"

namespace rackcast {

struct TwinCommand {
  TwinRequest request;
  ThreadCount threads;
  bool prints_json = false;
  bool shows_progress = true;

  [[nodiscard]] OptionTable options();
  [[nodiscard]] Twin execute(const Reporter& reporter) const;
};

}  // namespace rackcast

#pragma once

#include "schedule/slurm/slurm_state.hpp"

namespace rackcast {

// Starts jobs in the order of the queue. A job that must wait withholds its partition from all that follow.
class MainPass {
 public:
  explicit MainPass(SlurmState& state) : state_(state) {}

  void run(Millis now);

 private:
  SlurmState& state_;
  HostSet open_;  // The hosts that may have room, and are neither out nor withheld.
  HostSet hosts_;
};

}  // namespace rackcast

#pragma once

#include <cstdint>
#include <optional>

#include "base/time.hpp"
#include "model/failures.hpp"
#include "model/workload.hpp"

namespace rackcast {

using Checkpoints = std::optional<CheckpointModel>;

// A *gap* is the running time between two checkpoints. Returns the gap that follows `gap`, or `never` if no more
// checkpoints are taken.
[[nodiscard]] Millis next_gap(const CheckpointModel& model, Millis gap);

// Where an attempt that runs at full speed stands. Work counts from its start.
struct SteadyProgress {
  std::int64_t checkpoints_done = 0;
  Millis saved_work{0};
  Millis work{0};
  Millis gap = never;  // The present gap, or the gap before the checkpoint now being written.
  bool is_checkpointing = false;
};

// Where an attempt stands after all that happens at `elapsed` from its start. It must still run then.
[[nodiscard]] SteadyProgress steady_progress(const Checkpoints& model, Millis elapsed);

// How long `work` takes at full speed, with its checkpoints.
[[nodiscard]] Millis steady_run_time(const Checkpoints& model, Millis work);

}  // namespace rackcast

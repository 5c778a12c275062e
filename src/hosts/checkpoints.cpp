#include "hosts/checkpoints.hpp"

#include <algorithm>
#include <cmath>

namespace rackcast {
namespace {

// Counts the whole rounds, each a gap and then `checkpoint_cost`, that fit in `budget`.
SteadyProgress whole_rounds(const CheckpointModel& model, Millis budget, Millis checkpoint_cost) {
  SteadyProgress progress{.gap = model.interval};
  while (progress.gap < never && later_by(progress.gap, checkpoint_cost) <= budget) {
    const Millis round = progress.gap + checkpoint_cost;
    const Millis following = next_gap(model, progress.gap);
    const std::int64_t rounds = following == progress.gap ? budget / round : 1;
    progress.checkpoints_done += rounds;
    progress.saved_work += rounds * progress.gap;
    budget -= rounds * round;
    progress.gap = following;
  }
  return progress;
}

}  // namespace

Millis next_gap(const CheckpointModel& model, Millis gap) {
  const Millis scaled = millis_or_never(std::floor(in_ms(gap) * model.interval_scaling));
  return scaled > Millis{0} ? scaled : never;
}

SteadyProgress steady_progress(const Checkpoints& model, Millis elapsed) {
  if (!model) return {.work = elapsed};
  SteadyProgress progress = whole_rounds(*model, elapsed, model->duration);
  const Millis into_round = elapsed - progress.saved_work - progress.checkpoints_done * model->duration;
  progress.is_checkpointing = into_round >= progress.gap;
  progress.work = progress.saved_work + std::min(into_round, progress.gap);
  return progress;
}

Millis steady_run_time(const Checkpoints& model, Millis work) {
  if (!model) return work;
  // A checkpoint that is due as the work ends is not taken.
  const std::int64_t taken = whole_rounds(*model, work - one_ms, Millis{0}).checkpoints_done;
  return taken >= never / model->duration ? never : later_by(work, taken * model->duration);
}

}  // namespace rackcast

#pragma once

#include <algorithm>

#include "hosts/checkpoints.hpp"
#include "model/prefetch.hpp"

namespace rackcast {

// Walks through the demands of an attempt that runs at full speed: its fragments, and checkpoints between them.
class Playback {
 public:
  struct Plan {
    Profile profile;
    Millis from{0};  // The position in the profile at which the attempt starts.
    Millis started{0};
    const CheckpointModel* checkpoints = nullptr;
    Demand checkpoint_demand;
  };

  // The playback begins after all that happens at `now`, when the attempt must still run.
  Playback(const Plan& plan, Millis now) : plan_(plan) {
    const Checkpoints model = plan.checkpoints != nullptr ? Checkpoints(*plan.checkpoints) : std::nullopt;
    const SteadyProgress progress = steady_progress(model, now - plan.started);
    fragment_ = fragment_at(plan.profile, plan.from + progress.work);
    origin_ = plan.started - plan.from;
    if (model) origin_ += progress.checkpoints_done * model->duration;
    gap_ = progress.gap;
    checkpoint_at_ = later_by(origin_ + plan.from + progress.saved_work, gap_);
    is_checkpointing_ = progress.is_checkpointing;
  }

  [[nodiscard]] bool uses_gpu() const { return plan_.profile.uses_gpu(); }
  [[nodiscard]] bool is_checkpointing() const { return is_checkpointing_; }
  [[nodiscard]] Demand demand() const {
    return is_checkpointing_ ? plan_.checkpoint_demand : plan_.profile.demand(fragment_);
  }

  [[nodiscard]] Millis next_change() const {
    if (is_checkpointing_) return later_by(checkpoint_at_, plan_.checkpoints->duration);
    return std::min(origin_ + plan_.profile.fragments()[fragment_].end, checkpoint_at_);
  }

  // Moves to the next demand. `now` must be `next_change()`, and the attempt must go on after it.
  void advance(Millis now) {
    if (is_checkpointing_) {
      is_checkpointing_ = false;
      origin_ += plan_.checkpoints->duration;
      gap_ = next_gap(*plan_.checkpoints, gap_);
      checkpoint_at_ = later_by(now, gap_);
      return;
    }
    if (origin_ + plan_.profile.fragments()[fragment_].end == now) ++fragment_;
    is_checkpointing_ = checkpoint_at_ == now;
    prefetch_fragments_after(plan_.profile, fragment_);
  }

  // The fragments that begin before `until` and before the next checkpoint, for a loop of the caller's own:
  // each `fragment[1]` begins at `origin + fragment->end`, while that end is below `last_position`.
  struct Stretch {
    const Fragment* fragment;
    Millis origin;
    Millis last_position;
  };
  // The attempt must still run at `until`.
  [[nodiscard]] Stretch stretch(Millis until) const {
    const Millis last_position = is_checkpointing_ ? Millis{0} : std::min(until, checkpoint_at_) - origin_;
    return {&plan_.profile.fragments()[fragment_], origin_, last_position};
  }
  void skip_to(const Fragment* fragment) {
    fragment_ = static_cast<std::size_t>(fragment - plan_.profile.fragments().data());
  }

 private:
  Plan plan_;
  std::size_t fragment_ = 0;
  Millis origin_{0};  // The time at which the attempt would have been at position 0.
  Millis gap_ = never;
  Millis checkpoint_at_ = never;
  bool is_checkpointing_ = false;
};

}  // namespace rackcast

#include "hosts/runner.hpp"

#include <cmath>

#include "base/units.hpp"
#include "hosts/playback.hpp"
#include "model/prefetch.hpp"

namespace rackcast {

Runner::Runner(const Profile& profile, Position from, const Checkpoints& checkpoints, Demand checkpoint_demand,
               Millis now)
    : fragment_(from.fragment),
      profile_(profile),
      checkpoints_(checkpoints ? &*checkpoints : nullptr),
      checkpoint_demand_(checkpoint_demand),
      started_(now) {
  if (from.left_ms < 0) from.left_ms = length_of(fragment_);
  result_.saved = from;
  result_.recording.from_ms = time_of(from);
  result_.from = profile.fragments()[fragment_].end - millis_or_never(std::floor(from.left_ms));
  result_.was_slowed = from.left_ms != std::floor(from.left_ms);
  if (checkpoints) gap_ = checkpoints->interval;
  checkpoint_at_ = later_by(now, gap_);
  begin_piece(from.left_ms, profile.demand(fragment_), now);
}

double Runner::length_of(std::size_t fragment) const {
  return in_ms(profile_.fragments()[fragment].end -
               (fragment > 0 ? profile_.fragments()[fragment - 1].end : Millis{0}));
}

double Runner::time_of(const Position& position) const {
  return in_ms(profile_.fragments()[position.fragment].end) - position.left_ms;
}

double Runner::work_between(const Position& from, const Position& to) const {
  const Millis between_ends = profile_.fragments()[to.fragment].end - profile_.fragments()[from.fragment].end;
  return in_ms(between_ends) + (from.left_ms - to.left_ms);
}

void Runner::begin_piece(double left_ms, Demand demand, Millis now) {
  left_ms_ = left_ms;
  demand_ = demand;
  settled_ = now;
  speed_ = -1;
  piece_end_ = never;
}

double Runner::position_ms(Millis now) const {
  if (is_finished()) return in_ms(profile_.length());
  return time_of({fragment_, is_checkpointing_ ? interrupted_left_ms_ : std::max(left_at(now), 0.0)});
}

Millis Runner::earliest_finish(Millis now) const {
  const double left_ms = left_at(now) + (is_checkpointing_ ? interrupted_left_ms_ : 0);
  const Millis later_fragments = profile_.length() - profile_.fragments()[fragment_].end;
  return later_by(now + later_fragments, millis_or_never(std::floor(left_ms)));
}

// Most attempts are never slowed, and need no recording. When one first is, what it did so far is rebuilt from its
// profile.
void Runner::begin_recording(Millis now) {
  result_.was_slowed = true;
  Playback playback({profile_, result_.from, started_, checkpoints_, checkpoint_demand_}, started_);
  for (Millis time = playback.next_change(); time <= now; time = playback.next_change()) {
    result_.recording.add(time - started_, playback.demand(), uses_gpu());
    playback.advance(time);
    if (playback.is_checkpointing()) result_.recording.checkpoint_starts.push_back(time);
  }
}

void Runner::record(Millis now) {
  if (!result_.was_slowed || now - started_ == result_.recording.profile().length()) return;
  result_.recording.add(now - started_, demand_, uses_gpu());
}

void Runner::advance(Millis now) {
  if (now == piece_end_) {
    record(now);
    if (is_checkpointing_) {
      is_checkpointing_ = false;
      result_.saved = {fragment_, interrupted_left_ms_};
      gap_ = next_gap(*checkpoints_, gap_);
      checkpoint_at_ = later_by(now, gap_);
      begin_piece(interrupted_left_ms_, profile_.demand(fragment_), now);
    } else if (++fragment_; is_finished()) {
      piece_end_ = checkpoint_at_ = never;
    } else {
      prefetch_fragments_after(profile_, fragment_);
      begin_piece(length_of(fragment_), profile_.demand(fragment_), now);
    }
  }
  if (now == checkpoint_at_) begin_checkpoint(now);
}

void Runner::begin_checkpoint(Millis now) {
  const double left_ms = left_at(now);
  if (work_between(result_.saved, {fragment_, left_ms}) <= negligible_ms) {
    checkpoint_at_ = later_by(now, gap_);
    return;
  }
  record(now);
  if (result_.was_slowed) result_.recording.checkpoint_starts.push_back(now);
  result_.checkpoint_ms += checkpoints_->duration.count();
  is_checkpointing_ = true;
  interrupted_left_ms_ = left_ms;
  checkpoint_at_ = never;
  begin_piece(in_ms(checkpoints_->duration), checkpoint_demand_, now);
}

Runner::Result Runner::stop(Millis now) && {
  if (!is_finished()) {
    record(now);
    if (is_checkpointing_) result_.checkpoint_ms -= round_half_up(left_at(now));
    result_.reached = {fragment_, is_checkpointing_ ? interrupted_left_ms_ : left_at(now)};
    result_.unsaved_ms = round_half_up(work_between(result_.saved, result_.reached));
  }
  result_.saved_ms = time_of(result_.saved);
  result_.recording.reached_ms = is_finished() ? in_ms(profile_.length()) : time_of(result_.reached);
  return std::move(result_);
}

}  // namespace rackcast

#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "hosts/checkpoints.hpp"
#include "hosts/time_scale.hpp"

namespace rackcast {

// A point in a task's profile.
struct Position {
  std::size_t fragment = 0;
  double left_ms = -1;  // The work left of that fragment; negative for all of it.
};

// The demands of an attempt as they fell in clock time, checkpoints included. The ends count from the attempt's start.
struct Recording : OwnedProfile {
  std::vector<Millis> checkpoint_starts;
  // The positions in the attempt's profile at which it started and stopped.
  double from_ms = 0;
  double reached_ms = 0;
};

// The progress of one attempt under Perfect scaling, whose speed follows its supply.
// A *piece* is its current fragment or checkpoint.
class Runner {
 public:
  Runner(const Profile& profile, Position from, const Checkpoints& checkpoints, Demand checkpoint_demand, Millis now);

  [[nodiscard]] const Demand& demand() const { return demand_; }
  [[nodiscard]] bool uses_gpu() const { return profile_.uses_gpu(); }
  [[nodiscard]] bool was_slowed() const { return result_.was_slowed; }
  [[nodiscard]] bool is_finished() const { return fragment_ == profile_.fragments().size(); }
  [[nodiscard]] Millis next_change() const { return std::min(piece_end_, checkpoint_at_); }
  // How far the attempt has come in its profile. `now` must not be after `next_change()`.
  [[nodiscard]] double position_ms(Millis now) const;
  // The attempt cannot finish before this time, whatever its supply.
  [[nodiscard]] Millis earliest_finish(Millis now) const;

  // Moves to the next piece. `now` must be `next_change()`, and the speed must be set again before time passes.
  void advance(Millis now);
  void set_speed(double speed, Millis now) {
    if (speed != speed_) change_speed(speed, now);
  }

  struct Result {
    Position saved;
    Position reached;
    double saved_ms = 0;  // The position `saved` as a time. That of `reached` is in the recording.
    std::int64_t unsaved_ms = 0;
    std::int64_t checkpoint_ms = 0;
    Millis from{0};           // The attempt's first position, if it was never slowed.
    bool was_slowed = false;  // If so, only the recording tells what the attempt did.
    Recording recording;
  };
  [[nodiscard]] Result stop(Millis now) &&;

 private:
  // Less work than this counts as none, so that rounding never adds a millisecond.
  static constexpr double negligible_ms = 1e-6;

  void change_speed(double speed, Millis now) {
    left_ms_ = left_at(now);
    settled_ = now;
    speed_ = speed;
    if (!result_.was_slowed && speed != 1) begin_recording(now);
    piece_end_ = never;
    const double needed_ms = speed > 0 ? (left_ms_ - negligible_ms) / speed : in_ms(never);
    if (!(needed_ms < in_ms(never))) return;
    // std::ceil is a call on the machines that we compile for.
    const auto whole_ms = static_cast<std::int64_t>(needed_ms > 1 ? needed_ms : 1);
    piece_end_ = later_by(now, Millis{whole_ms + static_cast<std::int64_t>(static_cast<double>(whole_ms) < needed_ms)});
  }

  void begin_piece(double left_ms, Demand demand, Millis now);
  void begin_checkpoint(Millis now);
  void begin_recording(Millis now);
  void record(Millis now);
  [[nodiscard]] double left_at(Millis now) const { return left_ms_ - (std::max(speed_, 0.0) * in_ms(now - settled_)); }
  [[nodiscard]] double length_of(std::size_t fragment) const;
  [[nodiscard]] double time_of(const Position& position) const;
  [[nodiscard]] double work_between(const Position& from, const Position& to) const;

  Demand demand_;
  double speed_ = -1;  // Negative until it is set for the piece.
  Millis piece_end_ = never;
  Millis checkpoint_at_ = never;
  double left_ms_ = 0;  // The work left of the piece at `settled_`, which moves only when the speed changes.
  Millis settled_{0};
  std::size_t fragment_ = 0;
  Profile profile_;

  const CheckpointModel* checkpoints_;
  Demand checkpoint_demand_;
  Millis gap_ = never;
  bool is_checkpointing_ = false;
  double interrupted_left_ms_ = 0;

  Millis started_;
  Result result_;
};

}  // namespace rackcast

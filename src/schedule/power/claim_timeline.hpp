#pragma once

#include <array>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "base/time.hpp"
#include "base/units.hpp"

// Under a power budget, each task *claims* the power that it is expected to add to that of the idle hosts, until its
// expected end. The *spare* power at a time is what the budget leaves beside the idle hosts and the claims. It rises
// when a claim ends, falls when a planned claim begins, and follows every step of the budget. A task *has power* if
// its claim is spare for as long as it is expected to run.
//
// For example, the budget leaves 400 W for tasks, but only 100 W from 13:00 to 14:00, and task A claims 100 W until
// 13:30. At 12:00, 300 W are spare, so a task of 200 W has power if it ends by 13:00. A longer one has power from
// 14:00. A long task of 100 W has power from 13:30.

namespace rackcast {

// A budget holds from `time` until the next step. The first step also holds before its time.
struct BudgetStep {
  Millis time;
  double power_w;
};

// The budget of one site and the claims on it, from the present on. In every question, `from` is no earlier than `now`.
// A claim that has outlived its expected end counts until 1 ms after `now`.
class ClaimTimeline {
 public:
  // Sums of claims are whole numbers, so that taking a claim away leaves no rounding behind.
  using Claims = std::multimap<Millis, Nanowatts>;
  using Handle = Claims::const_iterator;

  ClaimTimeline(std::shared_ptr<const std::vector<BudgetStep>> steps, double pue, double idle_w);

  [[nodiscard]] Handle add(Nanowatts claim, Millis expected_end);
  void remove(Handle claim);
  // A claim that begins later. It lasts until the plans are dropped.
  void plan(Nanowatts claim, Millis start, Millis end);
  void drop_plans();

  [[nodiscard]] bool has_power(Nanowatts claim, Millis now, Millis from, Millis until);
  // The first time from `from` to `latest` from which the claim is spare for `length`, or `never`.
  [[nodiscard]] Millis first_with_power(Nanowatts claim, Millis length, Millis now, Millis from,
                                        Millis latest = never) const;
  // The last such time if nothing else claimed power. It is `never` if the budget suffices for good, and negative if it
  // does at no time.
  [[nodiscard]] Millis last_chance(Nanowatts claim, Millis length) const;

 private:
  // Follows the spare power forward in time.
  class Walk {
   public:
    Walk(const ClaimTimeline& timeline, Millis now, Millis from);

    [[nodiscard]] double spare_w() const;
    // The next time at which the spare power may fall, and the next at which it may rise.
    [[nodiscard]] Millis next_fall() const;
    [[nodiscard]] Millis next_rise() const;
    void move_to(Millis time);

   private:
    [[nodiscard]] Millis next_step() const { return steps_.size() > 1 ? steps_[1].time : never; }

    const ClaimTimeline* timeline_;
    Millis now_;
    std::span<const BudgetStep> steps_;  // From the step that holds on.
    Handle next_end_;
    Handle next_start_;
    Nanowatts claimed_;
  };

  // A pass asks about thousands of tasks, but only from the present and from one later time. An outlook keeps the
  // lowest spare power since such a time, as far ahead as anyone has asked, so that the claims are walked only once.
  struct Outlook {
    struct Low {
      Millis time;
      double spare_w;
    };
    Millis now;
    Millis from;
    Walk walk;
    std::vector<Low> lows;  // Each is later and lower than the one before it.
  };

  [[nodiscard]] double left_for_tasks_w(const BudgetStep& step) const;
  void forget_outlooks() { outlooks_ = {}; }

  std::shared_ptr<const std::vector<BudgetStep>> steps_;
  double pue_;
  double idle_w_;
  Claims ends_;    // Of running and of planned claims.
  Claims starts_;  // Of planned claims.
  std::vector<Handle> planned_ends_;
  Nanowatts running_ = 0;
  std::array<std::optional<Outlook>, 2> outlooks_;  // From the present, and from the later time.
};

}  // namespace rackcast

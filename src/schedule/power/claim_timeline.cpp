#include "schedule/power/claim_timeline.hpp"

#include <algorithm>
#include <iterator>
#include <ranges>
#include <utility>

#include "model/power_budget.hpp"

namespace rackcast {

ClaimTimeline::Walk::Walk(const ClaimTimeline& timeline, Millis now, Millis from)
    : timeline_(&timeline),
      now_(now),
      steps_(*timeline.steps_),
      next_end_(timeline.ends_.begin()),
      next_start_(timeline.starts_.begin()),
      claimed_(timeline.running_) {
  steps_ = {std::prev(std::ranges::upper_bound(steps_.subspan(1), from, {}, &BudgetStep::time)), steps_.end()};
  move_to(from);
}

double ClaimTimeline::Walk::spare_w() const { return timeline_->left_for_tasks_w(steps_.front()) - in_watts(claimed_); }

Millis ClaimTimeline::Walk::next_fall() const {
  return std::min(next_step(), next_start_ != timeline_->starts_.end() ? next_start_->first : never);
}

Millis ClaimTimeline::Walk::next_rise() const {
  return std::min(next_step(), next_end_ != timeline_->ends_.end() ? std::max(next_end_->first, now_ + one_ms) : never);
}

void ClaimTimeline::Walk::move_to(Millis time) {
  while (next_step() <= time) steps_ = steps_.subspan(1);
  for (; next_start_ != timeline_->starts_.end() && next_start_->first <= time; ++next_start_) {
    claimed_ += next_start_->second;
  }
  for (; time > now_ && next_end_ != timeline_->ends_.end() && next_end_->first <= time; ++next_end_) {
    claimed_ -= next_end_->second;
  }
}

ClaimTimeline::ClaimTimeline(std::shared_ptr<const std::vector<BudgetStep>> steps, double pue, double idle_w)
    : steps_(std::move(steps)), pue_(pue), idle_w_(idle_w) {}

double ClaimTimeline::left_for_tasks_w(const BudgetStep& step) const {
  return ((step.power_w + budget_tolerance_w) / pue_) - idle_w_;
}

ClaimTimeline::Handle ClaimTimeline::add(Nanowatts claim, Millis expected_end) {
  forget_outlooks();
  running_ += claim;
  return ends_.emplace(expected_end, claim);
}

void ClaimTimeline::remove(Handle claim) {
  forget_outlooks();
  running_ -= claim->second;
  ends_.erase(claim);
}

void ClaimTimeline::plan(Nanowatts claim, Millis start, Millis end) {
  forget_outlooks();
  starts_.emplace(start, claim);
  planned_ends_.emplace_back(ends_.emplace(end, claim));
}

void ClaimTimeline::drop_plans() {
  forget_outlooks();
  starts_.clear();
  for (const Handle end : planned_ends_) ends_.erase(end);
  planned_ends_.clear();
}

bool ClaimTimeline::has_power(Nanowatts claim, Millis now, Millis from, Millis until) {
  std::optional<Outlook>& outlook = outlooks_[from == now ? 0 : 1];
  if (!outlook || outlook->now != now || outlook->from != from) {
    const Walk walk(*this, now, from);
    outlook = Outlook{now, from, walk, {{from, walk.spare_w()}}};
  }
  const double claim_w = in_watts(claim);
  Walk& walk = outlook->walk;
  std::vector<Outlook::Low>& lows = outlook->lows;
  for (Millis time = walk.next_fall(); time < until && claim_w <= lows.back().spare_w; time = walk.next_fall()) {
    walk.move_to(time);
    if (walk.spare_w() < lows.back().spare_w) lows.push_back({time, walk.spare_w()});
  }
  const auto shortage =
      std::ranges::partition_point(lows, [&](const Outlook::Low& low) { return claim_w <= low.spare_w; });
  return shortage == lows.end() || shortage->time >= until;
}

Millis ClaimTimeline::first_with_power(Nanowatts claim, Millis length, Millis now, Millis from, Millis latest) const {
  if (from >= never) return never;
  const double claim_w = in_watts(claim);
  Walk walk(*this, now, from);
  for (Millis start = from; start <= latest;) {
    if (claim_w > walk.spare_w()) {
      // Every start up to this time would meet the same shortage.
      start = walk.next_rise();
      if (start >= never) break;
      walk.move_to(start);
    } else if (walk.next_fall() >= later_by(start, length)) {
      return start;
    } else {
      walk.move_to(walk.next_fall());
    }
  }
  return never;
}

Millis ClaimTimeline::last_chance(Nanowatts claim, Millis length) const {
  const double claim_w = in_watts(claim);
  Millis shortage = never;  // The first after the step at hand.
  for (const BudgetStep& step : *steps_ | std::views::reverse) {
    if (claim_w > left_for_tasks_w(step)) {
      shortage = step.time;
    } else if (shortage == never) {
      return never;
    } else if (shortage - step.time >= length) {
      return shortage - length;
    }
  }
  return -one_ms;
}

}  // namespace rackcast

#include "grid/budget_meter.hpp"

#include <algorithm>
#include <cstddef>

namespace rackcast {
namespace {

// Calls `visit` with each value that the budget has in [from, to), and with the times at which that begins and ends.
template <class Visit>
void for_each_budget(const PowerBudget& budget, Millis time_zero, Millis from, Millis to, const Visit& visit) {
  if (!budget.trace) return visit(budget.at_w(time_zero), from, to);
  budget.trace->for_each_row(
      time_zero, from, to, [&](std::size_t row, Millis begin, Millis end) { visit(budget.in_row_w(row), begin, end); });
}

}  // namespace

bool can_exceed(const PowerBudget& budget, double ceiling_w, Millis time_zero, Millis end) {
  bool is_below = false;
  for_each_budget(budget, time_zero, Millis{0}, end,
                  [&](double budget_w, Millis, Millis) { is_below |= budget_w < ceiling_w; });
  return is_below;
}

BudgetMeter::BudgetMeter(const PowerBudget& budget, const SiteLoad& load, Millis time_zero, Millis end)
    : budget_(&budget), load_(load), time_zero_(time_zero) {
  if (!can_exceed(budget, load.ceiling_w(), time_zero, end)) return;
  LoadCursor cursor(load);
  for_each_budget(budget, time_zero, Millis{0}, end,
                  [&](double budget_w, Millis, Millis to) { measure(cursor, site_nanowatts(budget_w), to); });
}

void BudgetMeter::measure(LoadCursor& cursor, Nanowatts budget, Millis to) {
  const Nanowatts tolerated = budget + site_nanowatts(budget_tolerance_w);
  while (true) {
    cursor.advance(to, [&](const LoadStretch& stretch) { return stretch.most <= tolerated; });
    const ExactTime from = cursor.now();
    if (from.time == to) return;
    cursor.advance(to, [&](const LoadStretch& stretch) {
      if (stretch.least > tolerated) highest_excess_ = std::max(highest_excess_, stretch.most - budget);
      return stretch.least > tolerated;
    });
    const Picojoules before = overruns_.empty() ? 0 : overruns_.back().excess_until(overruns_.back().to);
    overruns_.push_back({from, cursor.now(), budget, before});
  }
}

double BudgetMeter::budget_before_w(Millis time) const {
  return budget_->at_w(time_zero_ + std::max(time - one_ms, Millis{0}));
}

double BudgetMeter::mean_budget_w(Millis from, Millis to) const {
  double mean_w = 0;
  for_each_budget(*budget_, time_zero_, from, to, [&](double budget_w, Millis begin, Millis end) {
    mean_w += budget_w * (in_ms(end - begin) / in_ms(to - from));
  });
  return mean_w;
}

Picojoules BudgetMeter::excess_until(Millis time) const {
  const auto later =
      std::ranges::partition_point(overruns_, [&](const Overrun& overrun) { return overrun.from.time < time; });
  if (later == overruns_.begin()) return 0;
  const Overrun& last = *(later - 1);
  return last.excess_until(time < last.to.time ? ExactTime{time, 0, load_.energy_until(time)} : last.to);
}

}  // namespace rackcast

#pragma once

#include <vector>

#include "grid/site_load.hpp"
#include "model/power_budget.hpp"

namespace rackcast {

// Whether a load that never exceeds `ceiling_w` can be above the budget during a run.
[[nodiscard]] bool can_exceed(const PowerBudget& budget, double ceiling_w, Millis time_zero, Millis end);

// Measures a site's load against its budget, at each moment. Plants and batteries do not count, as the scheduler that
// plans for the budget knows nothing of them. The meter borrows the budget.
class BudgetMeter {
 public:
  BudgetMeter(const PowerBudget& budget, const SiteLoad& load, Millis time_zero, Millis end);

  // At time zero it is the budget with which the run begins.
  [[nodiscard]] double budget_before_w(Millis time) const;
  [[nodiscard]] double mean_budget_w(Millis from, Millis to) const;

  // The energy of the load above the budget until a breakpoint.
  [[nodiscard]] Picojoules excess_until(Millis time) const;
  [[nodiscard]] Nanowatts highest_excess() const { return highest_excess_; }

 private:
  // A stretch of time in which the load is above one value of the budget.
  struct Overrun {
    ExactTime from;
    ExactTime to;
    Nanowatts budget;
    Picojoules excess_before;  // Of all earlier overruns.

    [[nodiscard]] Picojoules excess_until(const ExactTime& time) const {
      return excess_before + time.load - from.load - (budget * (time.time - from.time).count());
    }
  };

  void measure(LoadCursor& cursor, Nanowatts budget, Millis to);

  const PowerBudget* budget_;
  SiteLoad load_;
  Millis time_zero_;
  std::vector<Overrun> overruns_;
  Nanowatts highest_excess_ = 0;
};

}  // namespace rackcast

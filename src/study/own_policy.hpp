#pragma once

#include "base/reporter.hpp"
#include "config/supplied.hpp"
#include "engine/schedule.hpp"
#include "model/schedule_input.hpp"

namespace rackcast {

// A batch policy, or an order of its queue, that the calling program brings along. Nothing is known of what it depends
// on, so its runs go one at a time, in order, on the thread that began the study, and are never shared or resumed.
class OwnPolicy : public SuppliedPolicy {
 public:
  // In place of `make_schedule`. `input` is that of the scenario, and `params` the object of that name, or null.
  [[nodiscard]] virtual Schedule schedule(const Scenario& scenario, const ScheduleInput& input, const Json& params,
                                          const Reporter& reporter) const = 0;
};

}  // namespace rackcast

#pragma once

#include <cstddef>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "climate/forecast/pilots.hpp"
#include "climate/forecast/timings.hpp"

namespace rackcast {

// What the pilots show of one section. All variants share its lists.
struct RecordedTimes {
  std::shared_ptr<std::vector<RunSample>> runs = std::make_shared<std::vector<RunSample>>();
  std::vector<const Pilot*> pilots;  // Those to which `runs` belong.
  // The first `certain_waits` come from pilots whose own configuration says that the section queues. The others
  // count only if the section queues in the forecast.
  std::shared_ptr<std::vector<Millis>> waits = std::make_shared<std::vector<Millis>>();
  std::size_t certain_waits = 0;
  // The sums over the jobs whose energy is known.
  double energy_j = 0;
  double run_with_energy_s = 0;
  double core_s_with_energy = 0;  // Of SIM jobs whose size is known.
};

// Pools the pilots' jobs by section. Under --remaining, the first pilot is the running experiment itself: its last ten
// jobs of a section are the best guide to the next, and the other pilots only lend what it lacks.
[[nodiscard]] std::map<std::string, RecordedTimes> pool_recorded_times(std::span<const Pilot> pilots,
                                                                       const std::optional<ScalingCurve>& curve,
                                                                       const ForecastRequest& request);

}  // namespace rackcast

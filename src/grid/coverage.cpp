#include "grid/coverage.hpp"

#include <algorithm>
#include <cstddef>
#include <optional>
#include <vector>

namespace rackcast {
namespace {

constexpr int usual_steps_before_a_gap = 10;

// The lower median of the times between rows.
Millis usual_step_of(const std::vector<Millis>& times) {
  std::vector<Millis> steps(times.size() - 1);
  for (std::size_t row = 0; row < steps.size(); ++row) steps[row] = times[row + 1] - times[row];
  const auto middle = steps.begin() + ((std::ssize(steps) - 1) / 2);
  std::ranges::nth_element(steps, middle);
  return *middle;
}

}  // namespace

bool TraceCoverage::is_enough() const { return missing() < run && missing() <= std::max(one_day, run / 10); }

TraceCoverage coverage_of(const Series& series, Millis time_zero, Millis end) {
  TraceCoverage coverage{.run = std::max(end, one_ms)};
  const std::vector<Millis>& times = series.times;
  if (times.size() < 2) return coverage;
  const Millis run_end = time_zero + coverage.run;
  const auto time_of_run_in = [&](Millis from, Millis to) {
    return std::max(std::min(to, run_end) - std::max(from, time_zero), Millis{0});
  };
  // Finding the usual step reads the whole trace, and most runs meet no step that is long enough to need it.
  std::optional<Millis> usual_step;
  const auto length_of_row = [&](std::size_t row) {
    const Millis step = times[row + 1] - times[row];
    if (step <= one_day) return step;
    if (!usual_step) usual_step = usual_step_of(times);
    return step > usual_steps_before_a_gap * *usual_step ? *usual_step : step;
  };
  for (std::size_t row = series.row_at(time_zero); row + 1 < times.size() && times[row] < run_end; ++row) {
    coverage.in_gaps += time_of_run_in(times[row] + length_of_row(row), times[row + 1]);
  }
  coverage.outside = coverage.run - time_of_run_in(times.front(), times.back() + length_of_row(times.size() - 2));
  return coverage;
}

bool knows_total(const Topology& topology, Signal signal, Millis time_zero, Millis end) {
  return topology.has_tariff(signal) && std::ranges::all_of(topology.sites, [&](const Site& site) {
           if (site.hosts.count == 0) return true;
           const Tariff tariff = site.tariff(signal);
           return tariff.trace != nullptr ? coverage_of(*tariff.trace, time_zero, end).is_enough() : tariff.is_known();
         });
}

bool knows_generation(const Topology& topology, Millis time_zero, Millis end) {
  const auto is_known = [&](const Plant& plant) {
    return plant.peak_w == 0 || coverage_of(*plant.trace, plant.in_trace(time_zero), end).is_enough();
  };
  return std::ranges::all_of(topology.sites,
                             [&](const Site& site) { return std::ranges::all_of(site.plants, is_known); });
}

}  // namespace rackcast

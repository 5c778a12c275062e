#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "base/time.hpp"
#include "climate/forecast/forecast.hpp"
#include "climate/forecast/scaling_curve.hpp"

// How far the truth may lie from a forecast.
//
// The spread of the runs does not tell that. Draws are independent and average out over many chunks, while a real
// machine is slow or busy for weeks on end. So the range from `low` to `high` comes from a formula instead, whose
// constants were fitted so that it held the truth in nine of ten back-tests on real experiments.
// tests/commands/backtest.py repeats those tests, and docs/reference/planning.md has their results.
namespace rackcast {

// e, the error of SIM's run time on a logarithmic scale. `drawn` are the run times that one SIM job can draw. Empty if
// `cores` is so far from every measured size that the back-tests say nothing.
[[nodiscard]] std::optional<double> relative_error_of(std::span<const Millis> drawn,
                                                      const std::optional<ScalingCurve>& curve, double cores,
                                                      bool is_pilots_size);

// Sets `low` and `high` of the variant's figures from their medians and its error.
void add_ranges(VariantForecast& variant);

// Sentences for people on what the figures and their ranges rest on.
[[nodiscard]] std::vector<std::string> notes_on_ranges(const Forecast& forecast);

}  // namespace rackcast

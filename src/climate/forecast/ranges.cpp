#include "climate/forecast/ranges.hpp"

#include <algorithm>
#include <cmath>

#include "base/text.hpp"
#include "climate/workflow/words.hpp"

namespace rackcast {
namespace {

constexpr double least_relative_error = 0.05;
constexpr double variation_of_few_jobs = 0.1;
constexpr double variance_per_size_distance = 0.0225;
constexpr double most_calendar_days_per_wall_day = 4.5;

// The sample standard deviation over the mean.
double variation_of(std::span<const Millis> times) {
  if (times.size() < 3) return times.empty() ? 0 : variation_of_few_jobs;
  const auto count = static_cast<double>(times.size());
  double sum_ms = 0;
  for (const Millis time : times) sum_ms += in_ms(time);
  double squares = 0;
  for (const Millis time : times) squares += std::pow(in_ms(time) - sum_ms / count, 2);
  return sum_ms > 0 ? std::sqrt(squares / (count - 1)) / (sum_ms / count) : 0;
}

}  // namespace

std::optional<double> relative_error_of(std::span<const Millis> drawn, const std::optional<ScalingCurve>& curve,
                                        double cores, bool is_pilots_size) {
  const bool is_near_curve = curve && cores >= curve->fewest_cores() / 2 && cores <= 2 * curve->most_cores();
  if (!is_pilots_size && !is_near_curve) return std::nullopt;
  const double distance = curve ? curve->distance_from_measured(cores) : 0;
  return std::sqrt(std::pow(least_relative_error, 2) + std::pow(variation_of(drawn), 2) +
                   variance_per_size_distance * distance);
}

void add_ranges(VariantForecast& variant) {
  for (std::size_t figure = 0; figure < forecast_figures.size(); ++figure) {
    std::optional<Spread>& spread = variant.figures[figure];
    if (!spread || !variant.error || !forecast_figures[figure].follows_sim_time) continue;
    spread->low = spread->median * std::exp(-*variant.error);
    spread->high = spread->median * std::exp(*variant.error);
  }
  std::optional<Spread>& calendar = variant.figures[forecast_figure_called("calendar_days")];
  if (!calendar) return;
  // An unusual --calendar-factor must not put the median outside its own range.
  const double wall_days = variant.figures[forecast_figure_called("wall_days")]->median;
  calendar->low = std::min(calendar->median, wall_days * std::exp(-variant.error.value_or(0)));
  calendar->high = std::max(calendar->median, wall_days * most_calendar_days_per_wall_day);
}

std::vector<std::string> notes_on_ranges(const Forecast& forecast) {
  const bool is_of_rest = forecast.variants.front().progress.has_value();
  std::vector<std::string> notes{
      fmt("Each figure is the median of the runs{}.", is_of_rest ? ", for the jobs that are not done" : ""),
      "Ranges like these held the truth in nine of ten back-tests on the 54 real experiments that they were fitted to.",
      "They assume an unchanged model, and the core-hours leave out crashes.",
      fmt("Calendar days are {} times the duration, since real experiments also stand still (--calendar-factor).",
          forecast.calendar_factor)};
  const auto lacks_range = [](const VariantForecast& variant) { return variant.completed > 0 && !variant.error; };
  if (std::ranges::any_of(forecast.variants, lacks_range)) {
    notes.emplace_back(
        "Speed and cost have no range where the model's time is a --time, or its size is far from those measured.");
  }
  const auto unrounded =
      std::ranges::find_if_not(forecast.variants, std::ranges::empty, &VariantForecast::unrounded_sections);
  if (unrounded != forecast.variants.end()) {
    constexpr std::size_t most_named = 5;
    notes.push_back(
        fmt("The size of a node is unknown, so the jobs of {} are not rounded up to whole nodes, and the "
            "core-hours may be too low (--processors-per-node).",
            first_names(unrounded->unrounded_sections, most_named)));
  }
  return notes;
}

}  // namespace rackcast

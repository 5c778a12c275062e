#include "climate/forecast/choice.hpp"

#include <algorithm>
#include <limits>

#include "base/text.hpp"

namespace rackcast {
namespace {

constexpr double unknown_amount = std::numeric_limits<double>::infinity();

double median_or_unknown(const VariantForecast& variant, std::size_t figure) {
  return variant.figures[figure] ? variant.figures[figure]->median : unknown_amount;
}

double median_cost(const VariantForecast& variant) {
  return median_or_unknown(variant, forecast_figure_called("Occupied_core_hours"));
}

bool fits_limits(const VariantForecast& variant, const ForecastRequest& request) {
  // A figure that equals its limit must not miss it by the rounding of a product.
  constexpr double rounding = 1 + 1e-12;
  const std::optional<Spread>& cost = variant.figures[forecast_figure_called("Occupied_core_hours")];
  const double days = median_or_unknown(variant, forecast_figure_called("calendar_days"));
  return variant.completed == variant.runs &&
         (!request.deadline || days * in_ms(one_day) <= in_ms(*request.deadline) * rounding) &&
         (!request.budget_core_hours ||
          (cost && cost->high.value_or(cost->median) <= *request.budget_core_hours * rounding));
}

}  // namespace

void choose_variant(Forecast& forecast, const ForecastRequest& request) {
  if (!request.deadline && !request.budget_core_hours) return;
  double least_cost = unknown_amount;
  for (VariantForecast& variant : forecast.variants) {
    variant.fits = fits_limits(variant, request);
    if (*variant.fits) least_cost = std::min(least_cost, median_cost(variant));
  }
  // Variants that differ only in their wrappers cost the same but for chance, and then the faster one is better.
  constexpr double same_cost = 1.001;
  const auto days_of = [&](std::size_t index) {
    return median_or_unknown(forecast.variants[index], forecast_figure_called("wall_days"));
  };
  for (std::size_t index = 0; index < forecast.variants.size(); ++index) {
    const VariantForecast& variant = forecast.variants[index];
    if (!*variant.fits || median_cost(variant) > least_cost * same_cost) continue;
    if (!forecast.best || days_of(index) < days_of(*forecast.best)) forecast.best = index;
  }
  if (forecast.best) return;
  const bool has_both = request.deadline && request.budget_core_hours;
  forecast.errors.push_back(fmt("no variant fits {}", has_both           ? "--deadline and --budget"
                                                      : request.deadline ? "--deadline"
                                                                         : "--budget"));
}

}  // namespace rackcast

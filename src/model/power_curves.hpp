#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <optional>
#include <string_view>

// Every way in which the power of a CPU or a GPU can follow its load. The keys of a topology file, their checks, the
// replay and `fit` all follow the table `power_curves`, so a new curve is a value of `PowerCurve` and a row there.
namespace rackcast {

enum class PowerCurve { constant, linear, sqrt, square, cubic, mse, asymptotic, power_law };

// At a load from 0 to 1, a device draws idle_w + (max_w - idle_w) * dynamic_share(model, load).
struct PowerModel {
  PowerCurve curve = PowerCurve::linear;
  double idle_w = 200;  // A constant model has its one power here and in `max_w`.
  double max_w = 400;
  double parameter = 0;  // Stays 0 if the curve has none.
  bool dvfs = true;      // Stays true if the curve does not read it.
  bool operator==(const PowerModel&) const = default;
};

// The values of a parameter among which `fit` searches. The scale is logarithmic, so both ends are above 0.
struct FitRange {
  double least = 0;
  double most = 0;
};

enum class ParameterBound { positive, not_negative };

struct CurveParameter {
  std::string_view key;            // Its name in a topology file. No two curves have the same.
  std::optional<double> fallback;  // Without a default, the key is required.
  ParameterBound bound = ParameterBound::positive;
  FitRange fit;
  std::optional<FitRange> fit_with_dvfs;  // Set if the curve also reads the key `dvfs`; `fit` then tries both ways.
};

struct CurveDefinition {
  PowerCurve curve;
  std::string_view name;  // The value of `modelType`.
  double (*formula)(double load, const PowerModel& model);
  std::optional<CurveParameter> parameter;
  double highest_share = 1;  // The formula never exceeds this, whatever the parameter.
};

// Among curves that fit a meter equally well, `fit` takes the first, so the plain ones lead. Stored fingerprints list
// the parameters in this order too, so a new row goes at the end.
inline constexpr auto power_curves = std::to_array<CurveDefinition>({
    {PowerCurve::constant, "constant", [](double /*load*/, const PowerModel&) { return 0.0; }},
    {PowerCurve::linear, "linear", [](double load, const PowerModel&) { return load; }},
    {PowerCurve::sqrt, "sqrt", [](double load, const PowerModel&) { return std::sqrt(load); }},
    {PowerCurve::square, "square", [](double load, const PowerModel&) { return load * load; }},
    {PowerCurve::cubic, "cubic", [](double load, const PowerModel&) { return load * load * load; }},
    // The fit starts at 1, since below that a lightly loaded host would draw less than an idle one.
    {PowerCurve::mse, "mse",
     [](double load, const PowerModel& model) { return (2 * load) - std::pow(load, model.parameter); },
     CurveParameter{.key = "calibrationFactor", .fallback = 1, .fit = {1, 100}}, 2},
    {PowerCurve::asymptotic, "asymptotic",
     [](double load, const PowerModel& model) {
       const double scaled = model.dvfs ? load * load * load : load;
       const double decay_in_the_limit = scaled == 0 ? 1 : 0;
       return (1 + scaled - (model.parameter > 0 ? std::exp(-scaled / model.parameter) : decay_in_the_limit)) / 2;
     },
     CurveParameter{.key = "asymUtil",
                    .fallback = 0,
                    .bound = ParameterBound::not_negative,
                    .fit = {1e-4, 100},
                    .fit_with_dvfs = FitRange{1e-9, 100}}},
    {PowerCurve::power_law, "powerLaw",
     [](double load, const PowerModel& model) { return std::pow(load, model.parameter); },
     CurveParameter{.key = "exponent", .fit = {0.01, 20}}},
});

[[nodiscard]] constexpr const CurveDefinition& definition_of(PowerCurve curve) {
  return *std::ranges::find(power_curves, curve, &CurveDefinition::curve);
}

// The share of its dynamic range that a device draws at a load from 0 to 1. The replay asks this for every fragment,
// so the table is walked at compile time: each formula is a direct call, which the compiler inlines.
template <std::size_t row = 0>
[[nodiscard]] inline double dynamic_share(const PowerModel& model, double load) {
  if constexpr (row + 1 < power_curves.size()) {
    if (model.curve != power_curves[row].curve) return dynamic_share<row + 1>(model, load);
  }
  constexpr auto formula = power_curves[row].formula;
  return formula(load, model);
}

}  // namespace rackcast

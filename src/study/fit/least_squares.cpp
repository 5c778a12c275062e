#include "study/fit/least_squares.hpp"

#include <algorithm>
#include <boost/math/tools/minima.hpp>
#include <cmath>
#include <numeric>
#include <optional>

#include "base/reporter.hpp"
#include "hosts/power_curve.hpp"

namespace rackcast {
namespace {

// A model whose two powers are still to be fitted, and the range in which its parameter is sought if it has one.
struct CurveSearch {
  PowerModel model;
  std::optional<FitRange> range;
};

// There is one search for each curve, and two neighbouring searches for a curve that reads `dvfs`.
std::vector<CurveSearch> curve_searches() {
  std::vector<CurveSearch> searches;
  for (const CurveDefinition& curve : power_curves) {
    const auto with_dvfs = curve.parameter ? curve.parameter->fit_with_dvfs : std::nullopt;
    searches.push_back({.model = {.curve = curve.curve, .dvfs = !with_dvfs}});
    if (curve.parameter) searches.back().range = curve.parameter->fit;
    if (with_dvfs) searches.push_back({{.curve = curve.curve, .dvfs = true}, with_dvfs});
  }
  return searches;
}

// The sum over the hosts of the share of their dynamic range that they draw.
std::vector<double> dynamic_shares(const LoadSamples& samples, const PowerModel& model, std::size_t count) {
  return samples.sum_over_hosts([&](double load) { return dynamic_share(model, load); }, count);
}

struct PowerLevels {
  double idle_w = 0;
  double range_w = 0;
};

// With its parameter given, a model is linear in two unknowns: target = idle * hosts + range * shares.
class LevelSolver {
 public:
  LevelSolver(std::span<const double> target_w, std::span<const double> hosts, std::vector<double> shares)
      : target_w_(target_w), hosts_(hosts), shares_(std::move(shares)) {}

  // The valid levels form a triangle. If the optimum is not inside it, the best valid levels are on an edge.
  [[nodiscard]] PowerLevels solve(double most_w) const {
    const double hosts_squared = dot(hosts_, hosts_);
    const double mean_share = dot(hosts_, shares_) / hosts_squared;
    double spread = 0;
    double covariance = 0;
    for (std::size_t time = 0; time < shares_.size(); ++time) {
      const double deviation = shares_[time] - (mean_share * hosts_[time]);
      spread += deviation * deviation;
      covariance += deviation * target_w_[time];
    }
    const PowerLevels flat = best_between({}, {.idle_w = most_w});
    // Shares that differ only by rounding say nothing about the range.
    if (spread <= 1e-20 * hosts_squared) return flat;
    const double range_w = covariance / spread;
    const double idle_w = (dot(hosts_, target_w_) / hosts_squared) - (mean_share * range_w);
    if (idle_w >= 0 && range_w >= 0 && idle_w + range_w <= most_w) return {idle_w, range_w};
    return std::ranges::min(
        {flat, best_between({}, {.range_w = most_w}), best_between({.range_w = most_w}, {.idle_w = most_w})}, {},
        [&](PowerLevels levels) { return squared_error(levels); });
  }

  [[nodiscard]] double squared_error(PowerLevels levels) const {
    double sum = 0;
    for (std::size_t time = 0; time < shares_.size(); ++time) {
      const double error_w = power_w(levels, time) - target_w_[time];
      sum += error_w * error_w;
    }
    return sum;
  }

 private:
  static double dot(std::span<const double> left, std::span<const double> right) {
    return std::inner_product(left.begin(), left.end(), right.begin(), 0.0);
  }

  [[nodiscard]] double power_w(PowerLevels levels, std::size_t time) const {
    return (levels.idle_w * hosts_[time]) + (levels.range_w * shares_[time]);
  }

  [[nodiscard]] PowerLevels best_between(PowerLevels from, PowerLevels to) const {
    const PowerLevels way{to.idle_w - from.idle_w, to.range_w - from.range_w};
    double along = 0;
    double length_squared = 0;
    for (std::size_t time = 0; time < shares_.size(); ++time) {
      const double change_w = power_w(way, time);
      along += change_w * (target_w_[time] - power_w(from, time));
      length_squared += change_w * change_w;
    }
    const double part = length_squared > 0 ? std::clamp(along / length_squared, 0.0, 1.0) : 0;
    return {from.idle_w + (part * way.idle_w), from.range_w + (part * way.range_w)};
  }

  std::span<const double> target_w_;
  std::span<const double> hosts_;
  std::vector<double> shares_;
};

struct CurveFit {
  PowerModel model;
  double squared_error = 0;
};

class CurveFitter {
 public:
  CurveFitter(const FitProblem& problem, std::stop_token stop) : problem_(problem), stop_(std::move(stop)) {
    constexpr std::size_t many_loads = 30'000;
    if (problem.samples.distinct_loads() > many_loads) rounded_ = problem.samples.with_rounded_loads();
    target_w_.reserve(problem.measured_w.size());
    for (std::size_t time = 0; time < problem.measured_w.size(); ++time) {
      target_w_.push_back(problem.measured_w[time] - problem.samples.other_power_w()[time]);
    }
  }

  // The error may have several dips, so a scan finds the deepest dip before Brent's method finds its bottom.
  [[nodiscard]] CurveFit fit(const CurveSearch& search) const {
    PowerModel model = search.model;
    if (!search.range) return fit_levels(model, problem_.samples);
    const FitRange range = *search.range;
    constexpr int scan_steps = 24;
    constexpr int precision_bits = 24;
    std::optional<CurveFit> best;
    const auto error_at = [&](double step) {
      model.parameter = range.least * std::pow(range.most / range.least, step / scan_steps);
      const CurveFit tried = fit_levels(model, rounded_ ? *rounded_ : problem_.samples);
      if (!best || tried.squared_error < best->squared_error) best = tried;
      return tried.squared_error;
    };
    std::vector<double> errors;
    for (int step = 0; step <= scan_steps; ++step) errors.push_back(error_at(step));
    const auto deepest = static_cast<double>(std::ranges::min_element(errors) - errors.begin());
    std::uintmax_t most_tries = 40;
    boost::math::tools::brent_find_minima(error_at, std::max(deepest - 1, 0.0),
                                          std::min<double>(deepest + 1, scan_steps), precision_bits, most_tries);
    return fit_levels(best.value().model, problem_.samples);
  }

 private:
  [[nodiscard]] CurveFit fit_levels(PowerModel model, const LoadSamples& samples) const {
    throw_if_stopped(stop_);
    const LevelSolver solver(target_w_, samples.powered_hosts().first(target_w_.size()),
                             dynamic_shares(samples, model, target_w_.size()));
    const PowerLevels levels = solver.solve(problem_.most_power_w);
    model.idle_w = levels.idle_w;
    model.max_w = std::min(levels.idle_w + levels.range_w, problem_.most_power_w);
    return {model, solver.squared_error(levels)};
  }

  const FitProblem& problem_;
  std::stop_token stop_;
  std::optional<LoadSamples> rounded_;  // Fewer distinct loads, which make the search for a parameter cheap.
  std::vector<double> target_w_;        // The measured power that the CPUs must account for.
};

}  // namespace

std::vector<PowerModel> fit_every_curve(const FitProblem& problem, ThreadPool& pool, const std::stop_token& stop) {
  const CurveFitter fitter(problem, stop);
  const std::vector<CurveSearch> searches = curve_searches();
  std::vector<CurveFit> fits(searches.size());
  pool.for_each(fits.size(), [&](std::size_t index) { fits[index] = fitter.fit(searches[index]); });
  std::vector<PowerModel> models;
  for (std::size_t index = 0; index < fits.size(); ++index) {
    if (models.empty() || models.back().curve != fits[index].model.curve) {
      models.push_back(fits[index].model);
    } else if (fits[index].squared_error < fits[index - 1].squared_error) {
      models.back() = fits[index].model;
    }
  }
  return models;
}

std::vector<double> predicted_power_w(const LoadSamples& samples, const PowerModel& model) {
  std::vector<double> power_w = dynamic_shares(samples, model, samples.power_w().size());
  for (std::size_t time = 0; time < power_w.size(); ++time) {
    power_w[time] = samples.other_power_w()[time] + (device_power_w(model, 0) * samples.powered_hosts()[time]) +
                    ((model.max_w - model.idle_w) * power_w[time]);
  }
  return power_w;
}

}  // namespace rackcast

#pragma once

#include <cstddef>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "base/reporter.hpp"
#include "base/thread_pool.hpp"
#include "config/experiment.hpp"
#include "io/json/json.hpp"

namespace rackcast {

struct FitOptions {
  std::filesystem::path measured;
  std::optional<double> fit_days;  // Days from time zero. If unset, the first 60% of the readings are fitted.
};

// How far simulated power is from some readings.
struct MeterError {
  double mape_percent = 0;
  double bias_percent = 0;  // The error of the summed power. It is above 0 if the simulation draws more.
  double rmse_w = 0;
};

struct JudgedModel {
  std::optional<PowerModel> model;  // Unset for the given model if the hosts have several models.
  MeterError on_fit;
  std::optional<MeterError> on_test;  // Unset if no reading is held out.
  MeterError on_all;

  // The model's settings, as a topology file spells them.
  [[nodiscard]] Json keys() const;
};

struct PowerFit {
  std::size_t fit_readings = 0;
  std::size_t test_readings = 0;
  JudgedModel given;
  std::vector<JudgedModel> models;  // There is one model for each power curve.
  std::size_t best = 0;             // The index of the best model, chosen without the test readings.
};

// Compares the one scenario of an experiment with a meter, and fits the CPU power model of its hosts
// (docs/reference/fit.md).
[[nodiscard]] PowerFit fit_power(const Experiment& experiment, const FitOptions& options, ThreadPool& pool,
                                 const Reporter& reporter);

[[nodiscard]] std::string fit_json(const PowerFit& fit);

// The experiment's topology with the best model. It may replace that topology, but no other input.
void write_fitted_topology(const std::filesystem::path& file, const Experiment& experiment, const FitOptions& options,
                           const PowerFit& fit);

}  // namespace rackcast

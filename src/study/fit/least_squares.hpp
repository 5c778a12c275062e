#pragma once

#include <span>
#include <stop_token>
#include <vector>

#include "base/thread_pool.hpp"
#include "model/topology.hpp"
#include "replay/load_samples.hpp"

namespace rackcast {

struct FitProblem {
  const LoadSamples& samples;
  std::span<const double> measured_w;  // The readings at the first sampled times. Some host is on at one such time.
  double most_power_w;                 // The highest `maxPower` that a CPU may get.
};

// For each curve, in their order, the model with the least squared error and 0 <= idle <= max <= `most_power_w`.
[[nodiscard]] std::vector<PowerModel> fit_every_curve(const FitProblem& problem, ThreadPool& pool,
                                                      const std::stop_token& stop);

// The total power at each sampled time, if the CPUs of all hosts had this model.
[[nodiscard]] std::vector<double> predicted_power_w(const LoadSamples& samples, const PowerModel& model);

}  // namespace rackcast

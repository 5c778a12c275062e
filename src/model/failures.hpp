#pragma once

#include <cstddef>
#include <memory>
#include <variant>
#include <vector>

#include "base/time.hpp"

namespace rackcast {

struct Outage {
  Millis wait;  // Counts from the end of the outage before.
  Millis length;
  double intensity = 0;  // The share of all hosts.
};

// A repeating trace with rows has some wait above 0.
struct TracedFailures {
  std::shared_ptr<const std::vector<Outage>> rows;
  double start_point = 0;
  bool repeat = true;
  bool operator==(const TracedFailures&) const = default;
};

enum class Law { constant, uniform, exponential, normal, log_normal, pareto, weibull, gamma };

// The parameters are, by law: value; lower, upper; mean; mean, std; scale, shape; scale, shape;
// alpha, beta; shape, scale.
struct Sampler {
  Law law = Law::constant;
  double first = 0;
  double second = 0;
  bool operator==(const Sampler&) const = default;
};

struct SampledFailures {
  Sampler wait_hours;
  Sampler length_hours;
  Sampler intensity;
  bool operator==(const SampledFailures&) const = default;
};

using FailureModel = std::variant<std::monostate, TracedFailures, SampledFailures>;

// An outage normally hits its share of the hosts, rounded to a whole number. This says whether the shares of a model
// are so small that it would then never strike, or hardly ever. Its outages are rounded up or down by chance instead:
// 0.1% of 277 hosts is one host in 27.7% of the outages, and none in the others.
[[nodiscard]] bool outages_round_to_no_host(const FailureModel& model, std::size_t hosts);

struct CheckpointModel {
  Millis interval = one_hour;
  Millis duration{300'000};
  double interval_scaling = 1;
  bool operator==(const CheckpointModel&) const = default;
};

}  // namespace rackcast

#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/reporter.hpp"
#include "base/thread_pool.hpp"
#include "config/experiment.hpp"
#include "results/compare/condition.hpp"
#include "results/summary.hpp"

namespace rackcast {

// A bound on a column of the summary.
struct SizeCondition {
  const SummaryColumn* column;
  Bound bound;
};

// From "wait_p95_s<=10min". A refusal says what is wrong with the text, without repeating it.
[[nodiscard]] SizeCondition parse_size_condition(std::string_view text);

// Up to here, a double holds every whole number.
inline constexpr std::int64_t largest_size_value = 1'000'000'000'000'000;

struct SizeRequest {
  ExperimentSource source;
  std::string path;  // As in a sweep.
  std::int64_t least = 0;
  std::int64_t most = 0;
  std::vector<SizeCondition> conditions;
};

struct SizeTrial {
  std::int64_t value = 0;
  bool passed = false;
  std::vector<std::optional<double>> figures;  // For each condition, that of the worst run. Unset if any run has none.

  // The ways in which too small a value can meet a bound by dropping work. Each is that of the worst run.
  std::int64_t tasks_unplaceable = 0;
  std::int64_t tasks_slowed_to_limit = 0;
  // How far `work_lost_share` is above that at the greatest value. It is 0 if that is negligible, or if a condition
  // says how much may be lost.
  double extra_work_lost_share = 0;
};

struct SizeResult {
  std::optional<std::int64_t> value;  // Unset if `most` is not enough.
  std::vector<SizeTrial> trials;      // In the order in which they were made.
};

// Bisects for the least value at which every run passes (docs/reference/size.md). `on_trial` hears of each when it is
// done.
[[nodiscard]] SizeResult find_size(const SizeRequest& request, ThreadPool& pool, const Reporter& reporter,
                                   const std::function<void(const SizeTrial&)>& on_trial);

[[nodiscard]] std::string size_json(const SizeRequest& request, const SizeResult& result);

}  // namespace rackcast

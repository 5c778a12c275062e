#pragma once

#include <cstddef>
#include <string_view>
#include <vector>

#include "twin/site_runs.hpp"
#include "twin/task_split.hpp"

namespace rackcast {

inline constexpr std::string_view recorded_priority_change = "recorded_priority";
inline constexpr std::string_view inferred_limits_change = "inferred_limits";

struct FittedPolicy {
  Json policy;
  std::vector<std::string_view> changes;  // Those that were kept.
  std::size_t inferred_limits = 0;        // The number of associations that got one.
};

// Tries each change to the policy of the site's files in turn, and keeps it if it clearly lowers the error of the fit
// tasks. No task from the test on is simulated. Limits are inferred only if the site's own are not known.
[[nodiscard]] FittedPolicy fit_policy(const Json& policy, bool knows_associations, const TaskSplit& split,
                                      SiteRuns& runs, ThreadPool& pool, const std::stop_token& stop);

}  // namespace rackcast

#include "twin/policy_fit.hpp"

#include <algorithm>
#include <optional>

#include "twin/inferred_limits.hpp"
#include "twin/wait_errors.hpp"

namespace rackcast {

FittedPolicy fit_policy(const Json& policy, bool knows_associations, const TaskSplit& split, SiteRuns& runs,
                        ThreadPool& pool, const std::stop_token& stop) {
  const TaskSet& set = runs.tasks();
  const auto score_of = [&](const TaskWaits& waits) {
    const JudgedWaits judged = judge_waits(set, split.fit, waits);
    return judged.error_class + judged.error_job;
  };
  FittedPolicy fitted{policy};
  std::optional<double> score;  // That of the files' own policy is needed only once there is a change to try.
  const auto try_change = [&](std::string_view name, std::string_view key, const Json& value) {
    const Json changed = fitted.policy.with(key, value);
    std::vector<Json> policies{replayed_until(changed, split.fit_from)};
    if (!score) policies.push_back(replayed_until(fitted.policy, split.fit_from));
    const std::vector<TaskWaits> waits = runs.waits_under(policies, split.submitted_before_test);
    const double before = score ? *score : score_of(waits.back());
    const double after = score_of(waits.front());
    // A smaller gain is as likely to be chance, and the site's own rules answer more questions.
    const bool is_kept = after < 0.9 * before;
    score = is_kept ? after : before;
    if (!is_kept) return false;
    fitted.policy = changed;
    fitted.changes.push_back(name);
    return true;
  };
  if (std::ranges::any_of(set.tasks, [](const Task& task) { return task.priority != no_priority; })) {
    try_change(recorded_priority_change, "priority", Json::of_object({{"weightRecorded", Json::of_integer(1)}}));
  }
  const Json limits = knows_associations ? Json() : infer_user_limits(set, split.before_test, pool, stop);
  if (!limits.items().empty() && try_change(inferred_limits_change, "associations", limits)) {
    fitted.inferred_limits = limits.items().size();
  }
  return fitted;
}

}  // namespace rackcast

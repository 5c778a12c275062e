#include "twin/inferred_limits.hpp"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <functional>
#include <map>
#include <queue>
#include <string>
#include <utility>
#include <vector>

#include "model/slurm_policy.hpp"

namespace rackcast {
namespace {

// The tasks of one user within one account.
struct UserTasks {
  std::vector<const Task*> known;
  double recorded_wait_s = 0;
  std::int64_t widest_cores = 0;  // In the whole log, so that no cap makes a later task impossible.
};

std::int64_t capped_amount(const Task& task, Tres resource) { return resource == Tres::jobs ? 1 : task.total_cores(); }
Millis recorded_start_of(const Task& task) { return task.submission + task.recorded_wait.value_or(Millis{0}); }

std::int64_t recorded_peak(const UserTasks& user, Tres resource) {
  std::vector<std::pair<Millis, std::int64_t>> changes;
  for (const Task* task : user.known) {
    changes.emplace_back(recorded_start_of(*task), capped_amount(*task, resource));
    changes.emplace_back(recorded_start_of(*task) + task->duration, -capped_amount(*task, resource));
  }
  std::ranges::sort(changes);  // At one instant, the ends come first.
  std::int64_t used = 0;
  std::int64_t peak = 0;
  for (const auto& [time, change] : changes) peak = std::max(peak, used += change);
  return peak;
}

// The peak and, below it, four caps for each doubling. They fall, and none is below `least`.
std::vector<std::int64_t> caps_to_try(std::int64_t least, std::int64_t peak) {
  std::vector<std::int64_t> caps;
  for (int step = 0; caps.empty() || caps.back() < peak; ++step) {
    caps.push_back(std::min<std::int64_t>(std::llround(std::exp2(step / 4.0)), peak));
  }
  caps.erase(std::ranges::unique(caps).begin(), caps.end());
  std::erase_if(caps, [least](std::int64_t cap) { return cap < least; });
  std::ranges::reverse(caps);
  return caps;
}

// How far the tasks start from their recorded starts, in all, if they start in order and only the cap holds them.
double error_s_under_cap(const UserTasks& user, Tres resource, std::int64_t cap) {
  using Ending = std::pair<Millis, std::int64_t>;
  std::priority_queue<Ending, std::vector<Ending>, std::greater<>> running;
  std::int64_t used = 0;
  Millis now{0};
  double error_s = 0;
  for (const Task* task : user.known) {
    const std::int64_t amount = capped_amount(*task, resource);
    now = std::max(now, task->submission);
    for (used += amount; used > cap; running.pop()) {
      now = std::max(now, running.top().first);
      used -= running.top().second;
    }
    running.emplace(later_by(now, task->duration), amount);
    error_s += in_seconds(abs(now - recorded_start_of(*task)));
  }
  return error_s;
}

// Null if no cap explains a tenth of the user's waits.
Json best_total_of(const UserTasks& user, const std::stop_token& stop) {
  Json best;
  double least_error_s = 0.9 * user.recorded_wait_s;
  for (const Tres resource : {Tres::jobs, Tres::cpu}) {
    const std::int64_t least = resource == Tres::jobs ? 1 : user.widest_cores;
    for (const std::int64_t cap : caps_to_try(least, recorded_peak(user, resource))) {
      throw_if_stopped(stop);
      const double error_s = error_s_under_cap(user, resource, cap);
      if (error_s >= least_error_s) continue;
      least_error_s = error_s;
      best = Json().with(tres_names[static_cast<std::size_t>(resource)], Json::of_integer(cap));
    }
  }
  return best;
}

}  // namespace

Json infer_user_limits(const TaskSet& set, const TaskList& known, ThreadPool& pool, const std::stop_token& stop) {
  constexpr double least_share_of_waits = 0.005;
  using AccountAndUser = std::pair<std::string_view, std::string_view>;
  const auto names_of = [&](const Task& task) {
    const std::string_view account =
        task.account == no_label ? root_account : set.accounts[static_cast<std::size_t>(task.account)];
    return AccountAndUser{account, set.users[static_cast<std::size_t>(task.user)]};
  };
  std::map<AccountAndUser, UserTasks> users;
  for (const Task& task : set.tasks) {
    if (task.user == no_label) continue;
    UserTasks& user = users[names_of(task)];
    user.widest_cores = std::max(user.widest_cores, task.total_cores());
  }
  double all_waits_s = 0;
  for (const std::size_t index : known) {
    const Task& task = set.tasks[index];
    if (task.user == no_label) continue;
    UserTasks& user = users[names_of(task)];
    const double wait_s = in_seconds(task.recorded_wait.value_or(Millis{0}));
    user.known.push_back(&task);
    user.recorded_wait_s += wait_s;
    all_waits_s += wait_s;
  }
  std::vector<std::pair<AccountAndUser, const UserTasks*>> tried;
  for (const auto& [names, user] : users) {
    if (user.recorded_wait_s > least_share_of_waits * all_waits_s) tried.emplace_back(names, &user);
  }
  std::vector<Json> associations(tried.size());
  pool.for_each(tried.size(), [&](std::size_t index) {
    const auto& [names, user] = tried[index];
    associations[index] = Json::of_object({{"account", Json::of_text(std::string(names.first))},
                                           {"user", Json::of_text(std::string(names.second))},
                                           {"total", best_total_of(*user, stop)}});
  });
  std::erase_if(associations, [](const Json& association) { return association.find("total")->is_null(); });
  return Json::of_list(std::move(associations));
}

}  // namespace rackcast
